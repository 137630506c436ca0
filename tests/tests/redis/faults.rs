//! A fault is a typed error, in each server's own words, and harms nothing.

use bloomwire::remote::{RedisError, RedisErrorKind, RedisErrorKind::*};
use bloomwire::{Params, RedisFilter};
use bloomwire_tests::RedisServer;
use redis::{Commands, Connection, cmd};

use crate::support::*;

#[track_caller]
fn assert_reads_fail(redis: &mut Connection, filter: &RedisFilter, kind: RedisErrorKind) {
    assert_fails(filter.contains_many(redis, 0..100), kind);
    assert_fails(filter.contains_many(redis, 0..9000), kind);
    assert_fails(filter.snapshot(redis), kind);
    assert_fails(filter.stats(redis), kind);
}

#[track_caller]
fn assert_adds_fail(redis: &mut Connection, filter: &RedisFilter, kind: RedisErrorKind) {
    let mut singles = (50_000..50_100).map(|key| filter.add(redis, key));
    assert_fails(singles.find(Result::is_err).unwrap(), kind);
    assert_fails(filter.add_many(redis, 1000..1100), kind);
    assert_fails(filter.update(redis, 2000..9000), kind);
    assert_fails(filter.merge(redis, &filter_of(filter.params(), 9000..9100)), kind);
}

#[track_caller]
fn assert_replacements_fail(redis: &mut Connection, filter: &RedisFilter, kind: RedisErrorKind) {
    assert_fails(filter.rebuild(redis, None, None, DEFAULTS, || rows(0..1)), kind);
    assert_fails(
        RedisFilter::publish(redis, "f", &filter_of(filter.params(), 0..1), DEFAULTS),
        kind,
    );
}

fn dump(redis: &mut Connection, name: &str) -> (Vec<u8>, i64) {
    (cmd("DUMP").arg(name).query(redis).unwrap(), redis.pttl(name).unwrap())
}

#[test]
fn an_evicted_filter_is_missing_and_once_made_again_is_replaced() {
    on_each_server(|server, redis| {
        assert_fails(RedisFilter::open(redis, "f"), Missing);
        for (shards, new_shards) in [(1, 1), (3, 3), (20, 1), (1, 3)] {
            let filter = filled(redis, shards);
            let () = redis.del("f").unwrap();
            assert_reads_fail(redis, &filter, Missing);
            assert_adds_fail(redis, &filter, Missing);
            assert_fails(filter.rebuild(redis, None, None, DEFAULTS, || rows(0..1)), Missing);
            assert_eq!(server.ask("EXISTS f").unwrap(), "0");

            let new = RedisFilter::create_with(redis, "f", sharded(new_shards), DEFAULTS).unwrap();
            assert_eq!(key_names(redis, "*").len(), new_shards as usize);
            for key in 0..100 {
                let kind = filter.contains(redis, key).unwrap_err().kind();
                assert!(kind == Replaced || kind == Missing && new_shards < shards);
            }
            assert_fails(filter.delete(redis), Replaced);
            assert_eq!(new.stats(redis).unwrap().estimated_count, 0);
            new.delete(redis).unwrap();
        }
    });
}

#[test]
fn a_lost_shard_is_an_error_until_a_rebuild_restores_it() {
    on_each_server(|_, redis| {
        let filter = filled(redis, 3);
        let () = redis.del("f:shard:2").unwrap();
        assert_reads_fail(redis, &filter, Missing);
        assert_adds_fail(redis, &filter, Missing);
        assert_fails(RedisFilter::open(redis, "f"), Missing);
        assert_fails(RedisFilter::create_with(redis, "f", sharded(3), DEFAULTS), Missing);
        assert_eq!(key_names(redis, "*"), ["f", "f:shard:1"]);
        filter.rebuild(redis, None, None, DEFAULTS, || rows(0..1000)).unwrap();
        assert_eq!(filter.snapshot(redis).unwrap(), filter_of(sharded(3), 0..1000));
    });
}

#[test]
fn a_key_that_is_not_ours_is_left_alone() {
    on_each_server(|server, redis| {
        let makers = ["SET @ text", "SET @ ", "RPUSH @ a", "SETBIT @ 999999 1", "SET @ BLOOMWIR"];
        for (name, maker) in ["f", "f:shard:1"].into_iter().flat_map(|n| makers.map(|m| (n, m))) {
            let filter = filled(redis, 2);
            let () = redis.del(name).unwrap();
            server.ask(&maker.replace('@', name)).unwrap();
            let before = dump(redis, name);
            assert_reads_fail(redis, &filter, Foreign);
            assert_adds_fail(redis, &filter, Foreign);
            assert_replacements_fail(redis, &filter, Foreign);
            assert_fails(RedisFilter::open(redis, "f"), Foreign);
            assert_fails(filter.expire(redis, Some(HOUR)), Foreign);
            assert_fails(filter.delete(redis), Foreign);
            assert_fails(RedisFilter::create_with(redis, "f", sharded(2), DEFAULTS), Foreign);
            assert_eq!(dump(redis, name), before);
            assert_eq!(key_names(redis, "*:staging:*"), [""; 0]);
            server.ask("FLUSHALL").unwrap();
        }
    });
}

#[test]
fn a_key_that_takes_the_staging_name_is_left_alone() {
    on_each_server(|server, redis| {
        let other = &mut server.connect().unwrap();
        for value in [b"text".to_vec(), filter_of(sharded(1), 0..1).to_bytes().unwrap()] {
            let (filter, mut name) = (filled(redis, 1), String::new());
            let source = || {
                name = key_names(other, "*:staging:*").remove(0);
                let () = other.set(&name, &value).unwrap();
                filter.add_many(other, 1000..1100).unwrap();
                rows(0..1000)
            };
            assert_fails(filter.rebuild(redis, None, None, DEFAULTS, source), Busy);
            assert_has(redis, &filter, 0..1100);
            assert_replacements_fail(redis, &filter, Foreign);
            filter.delete(redis).unwrap();
            assert_fails(RedisFilter::create(redis, "f", 10, 0.1), Foreign);
            assert_eq!(redis.get_del::<_, Vec<u8>>(&name).unwrap(), value);
        }
    });
}

#[test]
fn a_full_server_refuses_writes_and_still_answers() {
    on_each_server(|server, redis| {
        let filter = filled(redis, 2);
        server.ask("CONFIG SET maxmemory 1").unwrap();
        assert_adds_fail(redis, &filter, Full);
        assert_replacements_fail(redis, &filter, Full);
        assert_fails(RedisFilter::create(redis, "new", 1000, 0.01), Full);
        assert_eq!(key_names(redis, "*"), ["f", "f:shard:1"]);
        assert_has(redis, &filter, 0..1000);
        filter.delete(redis).unwrap();
        assert_eq!(key_names(redis, "*"), [""; 0]);
    });
}

#[test]
fn a_replica_refuses_writes_and_still_answers() {
    for program in programs() {
        let start = || RedisServer::start_with(&program, &["--repl-diskless-sync-delay", "0"]);
        let (primary, replica) = (start().unwrap(), start().unwrap());
        filled(&mut primary.connect().unwrap(), 2);
        replica.ask(&format!("REPLICAOF 127.0.0.1 {}", primary.port())).unwrap();
        replica.wait_for("INFO replication", "master_link_status:up").unwrap();
        let redis = &mut replica.connect().unwrap();
        let filter = RedisFilter::open(redis, "f").unwrap();
        assert_adds_fail(redis, &filter, Replica);
        assert_replacements_fail(redis, &filter, Replica);
        assert_fails(filter.delete(redis), Replica);
        assert_eq!(filter.snapshot(redis).unwrap(), filter_of(sharded(2), 0..1000));
    }
}

fn allow_only(server: &RedisServer, rules: &str) {
    server.ask(&format!("ACL SETUSER default +@all allkeys {rules}")).unwrap();
}

#[test]
fn an_acl_that_denies_scripts_keys_or_writes_is_named() {
    on_each_server(|server, redis| {
        let filter = filled(redis, 2);
        for rules in ["-@scripting", "resetkeys ~other:*", "-getrange", "-@write"] {
            allow_only(server, rules);
            assert_adds_fail(redis, &filter, Denied);
            assert_replacements_fail(redis, &filter, Denied);
            if rules == "-@write" {
                assert_has(redis, &filter, 0..1000);
            } else {
                assert_reads_fail(redis, &filter, Denied);
            }
        }
    });
}

#[test]
fn adds_do_without_scratch_keys_where_an_acl_denies_them() {
    on_each_server(|server, redis| {
        for rules in ["-msetnx", "-bitop", "-get", "-del", "resetkeys ~f"] {
            let filter = filled(redis, 1);
            allow_only(server, rules);
            assert_eq!(filter.add_many(redis, 1000..1100).unwrap(), [true; 100], "{rules}");
            filter.update(redis, 1100..9000).unwrap();
            assert_eq!(filter.snapshot(redis).unwrap(), filter_of(sharded(1), 0..9000));
            assert_eq!(server.ask("DBSIZE").unwrap(), "1", "{rules}");
            allow_only(server, "+@all");
            filter.delete(redis).unwrap();
        }
    });
}

#[test]
fn no_denied_command_loses_the_filter_or_leaves_a_lease_without_end() {
    on_each_server(|server, redis| {
        for rule in ["-unlink", "-rename", "-persist", "-pexpire", "-pttl", "-setrange", "-exists"]
        {
            let filter = filled(redis, 2);
            allow_only(server, rule);
            if let Err(error) =
                filter.rebuild(redis, Some(50_000), None, DEFAULTS, || rows(0..1000))
            {
                assert_eq!(error.kind(), Denied, "{rule}: {error}");
            }
            allow_only(server, "+@all");
            assert_has(redis, &filter, 0..1000);
            assert_eq!(filter.ttl(redis).unwrap(), None);
            assert_nothing_leaks(redis);
            filter.delete(redis).unwrap();
        }
    });
}

#[test]
fn a_low_limit_on_values_asks_for_more_shards_and_works_with_them() {
    on_each_server(|server, redis| {
        server.ask("CONFIG SET proto-max-bulk-len 1mb").unwrap();
        let created = RedisFilter::create(redis, "f", 2_000_000, 0.001);
        assert!(matches!(created, Err(RedisError::ShardTooLarge { .. })), "{created:?}");
        assert_eq!(key_names(redis, "*"), [""; 0]);
        let params = Params::plan(2_000_000, 0.001, Some(4)).unwrap();
        let filter =
            RedisFilter::publish(redis, "f", &filter_of(params, 0..1000), DEFAULTS).unwrap();
        filter.update(redis, 1000..100_000).unwrap();
        let rebuilt = filter.rebuild(redis, Some(9_000_000), None, DEFAULTS, || rows(0..1));
        assert!(matches!(rebuilt, Err(RedisError::ShardTooLarge { .. })));
        assert_eq!(filter.snapshot(redis).unwrap(), filter_of(params, 0..100_000));
    });
}
