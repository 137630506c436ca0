//! A stored filter of every kind and scheme, which every release must open and answer alike.
//!
//! The files never change. For a new kind or scheme, the test writes the file and fails once.

use std::path::Path;
use std::time::Duration;

use bloomwire::{BloomFilter, Codec, Funnel, KeyType, Params, Scheme};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/vectors/golden");
const TEXTS: [&str; 4] = ["", "hello", "布隆过滤器", "😀"];
const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);

fn empty_filters() -> Vec<(String, BloomFilter)> {
    let mut all = vec![
        ("native".to_owned(), Params::new(100, 0.01)),
        ("native-sharded".into(), Params::plan(100, 1e-4, Some(3)).map(|plan| plan.with_seed(7))),
        ("growing".into(), Params::growing(8, 0.1)),
        ("window".into(), Params::window(100, 0.1, CENTURY)),
    ];
    for &codec in Codec::ALL {
        for &key_type in KeyType::ALL {
            let name = format!("redisson-{}-{}", codec.name(), key_type.name());
            all.push((name, Params::redisson(100, 0.01, codec, key_type)));
        }
    }
    for &funnel in Funnel::ALL {
        let old_guava = Params::from_foreign_parts(Scheme::Guava32(funnel), 960, 7, 1, 100, 0.01);
        for params in
            [Params::guava(100, 0.01, funnel), old_guava, Params::spring_recipe(100, 0.01, funnel)]
        {
            let name = format!("{}-{}", params.as_ref().unwrap().scheme().name(), funnel.name());
            all.push((name, params));
        }
    }
    let empty = |(name, params): (_, bloomwire::Result<_>)| {
        (name, BloomFilter::with_params(params.unwrap()).unwrap())
    };
    let mut all: Vec<_> = all.into_iter().map(empty).collect();
    let mut chains = crate::foreign::dumps().into_iter();
    let chain = chains.find_map(|(_, chunks)| {
        BloomFilter::from_redisbloom(&chunks).ok().filter(|chain| chain.params().layers() > 1)
    });
    all.push(("redisbloom".into(), chain.unwrap()));
    all
}

fn in_2027(filter: BloomFilter) -> BloomFilter {
    filter.with_clock(|| Duration::from_secs(1_800_000_000))
}

/// The numbers from 100 to 2,000 that it finds, none of which was added.
fn false_positives<Access>(filter: &BloomFilter<Access>) -> String {
    let found = (100..2000).filter(|&number| filter.contains(number));
    found.map(|number| format!(" {number}")).collect()
}

#[test]
fn each_is_loaded_answers_alike_and_is_built_again() {
    let answers = std::fs::read_to_string(Path::new(FOLDER).join("false-positives.txt")).unwrap();
    let (filters, mut new) = (empty_filters(), String::new());
    assert!(answers.lines().count() <= filters.len(), "a golden file is no longer tested");
    for (name, empty) in filters {
        let (path, mut built) = (Path::new(FOLDER).join(format!("{name}.bloom")), in_2027(empty));
        built.update(0..100);
        let texts: Vec<_> = TEXTS.into_iter().filter(|text| built.try_add(text).is_ok()).collect();
        if !path.exists() {
            built.save(&path).unwrap();
            new += &format!("{name}:{}\n", false_positives(&built));
            continue;
        }
        let (bytes, loaded) = (std::fs::read(&path).unwrap(), BloomFilter::load(&path).unwrap());
        let (loaded, mapped) = (in_2027(loaded), BloomFilter::mmap(&path).unwrap());
        assert!(crate::finds_all(&loaded, 0..100), "{name}");
        assert!(texts.iter().all(|text| loaded.contains(text) && mapped.contains(text)), "{name}");
        let line = format!("{name}:{}", false_positives(&loaded));
        assert!(answers.lines().any(|answer| answer == line), "{line}");
        assert_eq!((&loaded, loaded.params()), (&built, built.params()), "{name}");
        assert!(
            loaded.to_bytes().unwrap() == bytes && built.to_bytes().unwrap() == bytes,
            "{name}"
        );
    }
    assert!(new.is_empty(), "commit the new files, and add to false-positives.txt:\n{new}");
}
