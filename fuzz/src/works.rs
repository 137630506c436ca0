//! What any filter must do, however odd the input that it came from.

use std::time::Duration;

use bloomwire::{BloomFilter, ErrorKind, Kind};

/// It is stored and read back unchanged, has sane statistics, and finds what is added.
pub fn assert_works(filter: BloomFilter) {
    let mut filter = filter.with_clock(|| Duration::from_secs(1_800_000_000));
    let (params, stats) = (*filter.params(), filter.stats());
    let again = BloomFilter::from_bytes(&filter.to_bytes().unwrap()).unwrap();
    assert_eq!((&again, again.params()), (&filter, &params));
    assert!((0.0..=1.0).contains(&stats.fill_ratio), "{stats:?}");
    assert!((0.0..=1.0).contains(&stats.current_error_rate), "{stats:?}");
    match filter.try_add(-7).and_then(|_| filter.try_add_many(0..20)) {
        Ok(_) => assert!(filter.contains(-7) && filter.contains_many(0..20) == [true; 20]),
        // A growing filter may claim a rate that no further layer can meet.
        Err(error) => assert!(
            params.kind() == Kind::Growing
                && matches!(error.kind(), ErrorKind::InvalidArgument | ErrorKind::OutOfMemory),
            "{error}"
        ),
    }
}
