//! A server that is killed and comes back with less than it had.

use bloomwire::remote::RedisErrorKind::{Failed, Missing, Replaced};
use bloomwire::{Codec, KeyType, Params, RedisFilter};
use bloomwire_tests::RedisServer;

use crate::support::*;

fn kinds() -> [Params; 4] {
    let redisson = Params::redisson(20_000, 0.001, Codec::Kryo5, KeyType::Long);
    [sharded(1), sharded(3), Params::growing(2000, 0.001).unwrap(), redisson.unwrap()]
}

/// Runs `test` with a filter that has the keys 0 to 999, for each kind and server.
fn on_each_kind(options: &[&str], test: impl Fn(&mut RedisServer, &RedisFilter)) {
    for (program, params) in programs().flat_map(|path| kinds().map(|kind| (path.clone(), kind))) {
        let mut server = RedisServer::start_with(program, options).unwrap();
        let redis = &mut server.connect().unwrap();
        let filter = RedisFilter::create_with(redis, "f", params, DEFAULTS).unwrap();
        filter.update(redis, 0..1000).unwrap();
        test(&mut server, &filter);
    }
}

#[test]
fn with_nothing_saved_the_filter_is_missing() {
    on_each_kind(&[], |server, filter| {
        let before = &mut server.connect().unwrap();
        server.kill_and_restart().unwrap();
        assert_fails(filter.contains_many(before, 0..1000), Failed);
        assert_fails(filter.contains_many(&mut server.connect().unwrap(), 0..1000), Missing);
    });
}

#[test]
fn with_every_write_logged_the_handle_carries_on() {
    on_each_kind(&["--appendonly", "yes", "--appendfsync", "always"], |server, filter| {
        server.kill_and_restart().unwrap();
        let redis = &mut server.connect().unwrap();
        filter.update(redis, 1000..1010).unwrap();
        assert_has(redis, filter, 0..1010);
    });
}

#[test]
fn an_older_dump_is_an_error_for_a_handle_that_added_since() {
    for lost in [1000..1001, 1000..1050, 1000..9000] {
        on_each_kind(&[], |server, filter| {
            server.ask("SAVE").unwrap();
            filter.update(&mut server.connect().unwrap(), lost.clone().chain(0..40)).unwrap();
            // A key that is not new must not take the place of one that was.
            assert!(!filter.add(&mut server.connect().unwrap(), 7).unwrap());
            server.kill_and_restart().unwrap();
            let redis = &mut server.connect().unwrap();
            assert_fails(filter.contains(redis, 1000), Replaced);
            assert_fails(filter.contains_many(redis, 0..9000), Replaced);
            assert_fails(filter.add(redis, 1000), Replaced);
            assert_fails(filter.update(redis, 0..9000), Replaced);
            assert_fails(filter.snapshot(redis), Replaced);
            // Nor does the error end when somebody else sets the same bits.
            let other = RedisFilter::create_with(redis, "f", filter.params(), DEFAULTS).unwrap();
            other.update(redis, lost.clone()).unwrap();
            assert_fails(filter.contains(redis, 1000), Replaced);
        });
    }
}

#[test]
fn a_rebuild_or_a_new_handle_gets_past_the_loss() {
    let mut server = RedisServer::start().unwrap();
    let filter = filled(&mut server.connect().unwrap(), 1);
    server.ask("SAVE").unwrap();
    filter.add(&mut server.connect().unwrap(), 1000).unwrap();
    server.kill_and_restart().unwrap();
    let redis = &mut server.connect().unwrap();
    assert_fails(filter.contains(redis, 1000), Replaced);
    let other = RedisFilter::open(redis, "f").unwrap();
    assert_has(redis, &other, 0..1000);
    other.rebuild(redis, None, None, DEFAULTS, || rows(0..1001)).unwrap();
    assert_has(redis, &filter, 0..1001);
}

#[test]
fn a_lost_publish_is_an_error_for_every_handle_that_knew_of_it() {
    for params in [kinds()[0], kinds()[1], kinds()[3]] {
        let mut server = RedisServer::start().unwrap();
        let redis = &mut server.connect().unwrap();
        let reader = RedisFilter::publish(redis, "f", &filter_of(params, 0..9), DEFAULTS).unwrap();
        server.ask("SAVE").unwrap();
        let writer = RedisFilter::publish(redis, "f", &filter_of(params, 0..99), DEFAULTS).unwrap();
        assert_has(redis, &reader, 0..99);
        let late = RedisFilter::create_with(redis, "f", params, DEFAULTS).unwrap();
        server.kill_and_restart().unwrap();
        let redis = &mut server.connect().unwrap();
        for handle in [&reader, &writer, &late] {
            assert_fails(handle.snapshot(redis), Replaced);
            assert_fails(handle.contains(redis, 98), Replaced);
        }
    }
}

#[test]
fn a_lost_rebuild_stays_an_error_until_another_has_finished() {
    let mut server = RedisServer::start().unwrap();
    let redis = &mut server.connect().unwrap();
    let filter = filled(redis, 3);
    server.ask("SAVE").unwrap();
    filter.rebuild(redis, None, None, DEFAULTS, || rows(0..2000)).unwrap();
    server.kill_and_restart().unwrap();
    let redis = &mut server.connect().unwrap();
    let failing = || {
        assert_fails(filter.contains(&mut server.connect().unwrap(), 1999), Replaced);
        [Err::<u64, _>("the database is down")]
    };
    assert_fails(filter.rebuild(redis, None, None, DEFAULTS, failing), Failed);
    assert_fails(filter.contains(redis, 1999), Replaced);
    filter.rebuild(redis, None, None, DEFAULTS, || rows(0..2000)).unwrap();
    assert_has(redis, &filter, 0..2000);
}
