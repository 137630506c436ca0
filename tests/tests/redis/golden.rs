//! What the first format version leaves in Redis, which every release must open whole.

use bloomwire::remote::Owner;
use bloomwire::{Codec, KeyType, RedisFilter};
use redis::Commands;

use crate::support::{assert_has, on_each_server};

/// A command a line, with a bitmap in hex. Each filter has the numbers below 100.
const GOLDEN: &str = include_str!("../../vectors/golden/redis.txt");

#[test]
fn every_kind_opens_and_carries_on() {
    on_each_server(|server, redis| {
        for line in GOLDEN.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["SET", key, value] => redis.set(key, hex::decode(value).unwrap()).unwrap(),
                _ => _ = server.ask(line).unwrap(),
            }
        }
        let owner = Owner::Redisson { codec: Some(Codec::Kryo5), key_type: Some(KeyType::Long) };
        let mut filters = vec![RedisFilter::open_foreign(redis, "redisson", owner, &["7"], false)];
        filters.extend(
            ["fixed", "sharded", "growing", "window"].map(|name| RedisFilter::open(redis, name)),
        );
        for filter in filters.into_iter().map(Result::unwrap) {
            assert_has(redis, &filter, 0..100);
            let strangers = filter.contains_many(redis, 1000..2000).unwrap();
            assert!(strangers.iter().filter(|&&found| found).count() < 30, "{filter:?}");
            filter.update(redis, 100..300).unwrap();
            assert!(!filter.snapshot(redis).unwrap().contains_many(0..300).contains(&false));
        }
    });
}
