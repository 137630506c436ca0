//! Three primaries with replicas, while slots move and a primary fails.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use bloomwire::RedisFilter;
use bloomwire::remote::RedisError;
use bloomwire_tests::{RedisCluster, RedisServer};
use redis::cluster::{ClusterClient, ClusterConnection};
use redis::{InfoDict, cmd};

use crate::support::*;

const SHARDS: u32 = 12;
/// A client's prefix and a name. Those with a whole hash tag are last, as they stay on one node.
const NAMES: [(&str, &str); 7] = [
    ("", "f"),
    ("app:", "f"),
    ("", "a{b"),
    ("app:", "a{}b"),
    ("", "a}b"),
    ("", "{a}b"),
    ("{app}:", "f"),
];
const SPREAD: usize = 5;

type Connection = Prefixed<ClusterConnection>;

fn connector(cluster: &RedisCluster, prefix: &'static str) -> impl Fn() -> Connection + use<> {
    let builder = ClusterClient::builder(cluster.nodes.iter().map(RedisServer::url));
    let client = builder.retries(4).min_retry_wait(5).max_retry_wait(20).build().unwrap();
    move || Prefixed::new(eventually(|| client.get_connection().ok()), prefix)
}

fn keys_on(node: &RedisServer, pattern: &str) -> Vec<String> {
    key_names(&mut node.connect().unwrap(), pattern)
}

/// Runs `disturb` while another thread adds keys from 1,000 up, and checks the first thousand.
/// Gives the keys that were added. `disturb` gets a call that waits until both have worked anew.
fn under_load(
    connect: impl Fn() -> Connection,
    filter: &RedisFilter,
    disturb: impl FnOnce(&dyn Fn()) + Send,
) -> Vec<u64> {
    let (rounds, mut added, mut redis) = (AtomicU64::new(0), Vec::new(), connect());
    let mut filter = filter.clone();
    let wait_for_a_round = || {
        let seen = rounds.load(SeqCst);
        eventually(|| (rounds.load(SeqCst) > seen + 1).then_some(()));
    };
    thread::scope(|scope| {
        let disturbance = scope.spawn(|| disturb(&wait_for_a_round));
        for start in (1000..).step_by(10).take_while(|_| !disturbance.is_finished()) {
            let is_added = filter.add_many(&mut redis, start..start + 10).is_ok();
            added.extend((start..start + 10).filter(|_| is_added));
            match filter.contains_many(&mut redis, 0..1000) {
                Ok(found) => {
                    assert!(!found.contains(&false));
                    rounds.fetch_add(is_added.into(), SeqCst);
                }
                Err(RedisError::WentBack { .. }) => {
                    filter = RedisFilter::open(&mut redis, "f").unwrap_or(filter);
                }
                // redis-rs does not look for a dead node's successor on a connection that it has.
                Err(_) => redis = connect(),
            }
            thread::sleep(Duration::from_millis(1));
        }
    });
    added
}

/// Moves the slot of `key` from the first primary to the second, and pauses at each stage.
fn move_slot(nodes: &[RedisServer], key: &str, pause: &dyn Fn()) {
    let (from, to) = (&nodes[0], &nodes[1]);
    let slot = from.ask(&format!("CLUSTER KEYSLOT {key}")).unwrap();
    let set_slot = |node: &RedisServer, state: &str, other: &RedisServer| {
        let id = other.ask("CLUSTER MYID").unwrap();
        node.wait_for(&format!("CLUSTER SETSLOT {slot} {state} {id}"), "OK").unwrap();
    };
    set_slot(to, "IMPORTING", from);
    set_slot(from, "MIGRATING", to);
    pause();
    let staged = keys_on(from, &format!("{key}:staging:*")).concat();
    let migrate = format!("MIGRATE 127.0.0.1 {}  0 60000 KEYS {key} {staged}", to.port());
    assert_eq!(from.ask(migrate.trim_end()).unwrap(), "OK");
    pause();
    [to, from, &nodes[2]].into_iter().for_each(|node| set_slot(node, "NODE", to));
    pause();
}

fn replicated_offset(node: &RedisServer) -> u64 {
    let info: InfoDict =
        cmd("INFO").arg("replication").query(&mut node.connect().unwrap()).unwrap();
    info.get("master_repl_offset").unwrap()
}

#[test]
fn any_name_and_prefix_work_on_a_cluster() {
    for program in programs() {
        let cluster = RedisCluster::start(program, false).unwrap();
        for (index, (prefix, name)) in NAMES.into_iter().enumerate() {
            let connect = connector(&cluster, prefix);
            let (redis, other) = (&mut connect(), &mut connect());
            let local = filter_of(sharded(SHARDS), 0..1000);
            let filter = RedisFilter::publish(redis, name, &local, DEFAULTS).unwrap();
            let shards = || Vec::from_iter(cluster.nodes.iter().map(|node| keys_on(node, "*")));
            assert_eq!(shards().concat().len(), SHARDS as usize);
            assert!(shards().concat().iter().all(|key| key.starts_with(&[prefix, name].concat())));
            let nodes_used = shards().iter().filter(|keys| !keys.is_empty()).count();
            assert_eq!(nodes_used, if index < SPREAD { 3 } else { 1 }, "{prefix}{name}");

            let source = || {
                cluster.nodes.iter().for_each(|node| _ = node.ask("SCRIPT FLUSH").unwrap());
                RedisFilter::open(other, name).unwrap().add_many(other, 1000..1200).unwrap();
                rows(0..1000)
            };
            filter.rebuild(redis, Some(40_000), None, DEFAULTS, source).unwrap();
            filter.update(redis, 1200..9000).unwrap();
            assert_eq!(filter.snapshot(redis).unwrap(), filter_of(filter.params(), 0..9000));
            filter.delete(redis).unwrap();
            assert_eq!(shards().concat(), [""; 0]);
        }
    }
}

fn set_node_timeout(cluster: &RedisCluster, milliseconds: u32) {
    for node in &cluster.nodes {
        node.ask(&format!("CONFIG SET cluster-node-timeout {milliseconds}")).unwrap();
    }
}

fn move_slots_and_fail_over(mut cluster: RedisCluster, prefix: &'static str) {
    // A slow machine must not bring on a failover before its time.
    set_node_timeout(&cluster, 60_000);
    let connect = connector(&cluster, prefix);
    let redis = &mut connect();
    let filter = filled(redis, SHARDS);
    let shards = keys_on(&cluster.nodes[0], "*shard*");
    let mut added = under_load(&connect, &filter, |pause| {
        move_slot(&cluster.nodes, &shards[0], pause);
    });
    // A shard and its staging key move together.
    added.extend(under_load(&connect, &filter, |pause| {
        let source = || {
            pause();
            move_slot(&cluster.nodes, &shards[1], pause);
            pause();
            rows(0..1000).chain(added.iter().copied().map(Ok))
        };
        filter.rebuild(redis, Some(40_000), None, DEFAULTS, source).unwrap();
    }));
    assert!(keys_on(&cluster.nodes[1], "*").contains(&shards[1]));
    let primaries = cluster.nodes[..3].iter();
    assert_eq!(primaries.flat_map(|node| keys_on(node, "*")).count(), SHARDS as usize);

    let written = replicated_offset(&cluster.nodes[1]);
    eventually(|| (replicated_offset(&cluster.nodes[4]) >= written).then_some(()));
    under_load(&connect, &filter, |pause| {
        pause();
        drop(cluster.nodes.remove(1));
        set_node_timeout(&cluster, 1500);
        cluster.nodes[3].wait_for("INFO replication", "role:master").unwrap();
        pause();
    });
    // The old handle fails from now on if one of its last adds was not replicated.
    let filter = eventually(|| RedisFilter::open(&mut connect(), "f").ok());
    assert!(!eventually(|| filter.contains_many(&mut connect(), &added).ok()).contains(&false));
}

#[test]
fn slots_move_and_a_primary_fails_with_no_wrong_answer() {
    // Side by side, because each spends its time waiting for gossip.
    thread::scope(|scope| {
        for program in programs() {
            scope.spawn(move || {
                for prefix in ["", "app:"] {
                    move_slots_and_fail_over(RedisCluster::start(&program, true).unwrap(), prefix);
                }
            });
        }
    });
}
