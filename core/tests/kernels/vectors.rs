//! The vectors that every language answers to.

use bloomwire::{Kernel, Key, KeyRef, Shape};
use serde_json::Value;

use crate::{empty, naive, params};

fn from_hex(hex: &Value) -> Vec<u8> {
    let pairs = hex.as_str().unwrap().as_bytes().chunks(2);
    pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap()).collect()
}

fn key_of(vector: &Value) -> Box<dyn Key> {
    if let Some(integer) = vector["integer"].as_str() {
        Box::new(KeyRef::try_from(integer.parse::<i128>().unwrap()).unwrap())
    } else if let Some(text) = vector.get("utf16be") {
        let bytes = from_hex(text);
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
        Box::new(String::from_utf16_lossy(&units))
    } else {
        Box::new(from_hex(&vector["bytes"]))
    }
}

#[test]
fn every_native_vector_is_reproduced() {
    let vectors: Value =
        serde_json::from_str(include_str!("../../../tests/vectors/native.json")).unwrap();
    let (described, cases) = (vectors["keys"].as_array().unwrap(), vectors["cases"].as_array());
    let owned: Vec<_> = described.iter().map(key_of).collect();
    let keys: Vec<_> = owned.iter().map(Key::as_key).collect();
    let mut bitmaps = 0;
    for case in cases.unwrap() {
        let number = |name: &str| case[name].as_u64().unwrap();
        let shape = Shape {
            blocks: number("blocks"),
            rounds: number("rounds") as u32,
            shards: number("shards") as u32,
            seed: case["seed"].as_str().unwrap().parse().unwrap(),
        };
        for (index, &key) in keys.iter().enumerate() {
            let expected: Vec<u64> =
                serde_json::from_value(case["positions"][index].clone()).unwrap();
            assert_eq!(params(shape).positions(key), expected, "{key:?} in {shape:?}");
            assert_eq!(params(shape).positions(from_hex(&described[index]["hashed"])), expected);
            assert_eq!(naive::positions(key, shape), expected, "the tests' own reference");
        }
        if case["bitmap"].is_null() {
            continue;
        }
        bitmaps += 1;
        for kernel in Kernel::available() {
            let (mut single, mut batch) = (empty(shape, kernel), empty(shape, kernel));
            for key in &keys {
                single.add(key);
            }
            batch.update(&keys);
            assert_eq!(single.bitmap(), from_hex(&case["bitmap"]), "{kernel:?} {shape:?}");
            assert_eq!(batch.bitmap(), single.bitmap(), "{kernel:?} {shape:?}");
        }
    }
    assert_eq!((keys.len(), cases.unwrap().len(), bitmaps), (31, 6, 3));
}
