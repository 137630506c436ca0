//! Times the Rust batch calls on the keys that `columns.py` uses, whenever it asks.
//!
//! usage: rust-batch FOLDER/INPUT CAPACITY COUNT. Each line read is `add` or `lookup`, and is
//! answered with nanoseconds a key.

use std::{fs, hint::black_box, io, time::Instant};

use bloomwire::{BloomFilter, Key};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, capacity, count] = &arguments[..] else { panic!("expected three arguments") };
    let (capacity, count): (u64, usize) = (capacity.parse().unwrap(), count.parse().unwrap());
    let texts = ["added", "probes"].map(|part| fs::read_to_string(format!("{input}.{part}.txt")));
    let lines = texts.each_ref().map(|text| {
        let lines = text.as_ref().unwrap().lines();
        lines.clone().skip(lines.count() - count)
    });
    if input.ends_with("ids") {
        serve::<u64>(capacity, lines.map(|ids| ids.map(|id| id.parse().unwrap()).collect()));
    } else {
        serve::<&str>(capacity, lines.map(Iterator::collect));
    }
}

fn serve<K: Key + Copy + Sync>(capacity: u64, [added, probes]: [Vec<K>; 2]) {
    bloomwire::set_max_threads(1);
    let mut filter = BloomFilter::new(capacity, 0.001).unwrap();
    filter.update(&added);
    for request in io::stdin().lines() {
        let start = Instant::now();
        if request.unwrap() == "add" {
            filter.update(&added);
        } else {
            black_box(filter.contains_many(&probes));
        }
        println!("{}", start.elapsed().as_nanos() as f64 / added.len() as f64);
    }
}
