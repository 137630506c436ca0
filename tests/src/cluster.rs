//! A Redis Cluster of our own.

use std::error::Error;
use std::ffi::OsStr;
use std::time::{Duration, Instant};

use crate::RedisServer;

const PRIMARIES: usize = 3;
const SLOTS: usize = 16_384;

/// Three primaries on loopback, each with a third of the slots, which stop on drop.
pub struct RedisCluster {
    /// The primaries, in the order of their slots, and then any replicas in the same order.
    pub nodes: Vec<RedisServer>,
}

impl RedisCluster {
    /// Starts `program`'s nodes, and waits until they agree and any replicas are in step.
    pub fn start(program: impl AsRef<OsStr>, with_replicas: bool) -> Result<Self, Box<dyn Error>> {
        let options = [
            ["--cluster-enabled", "yes"],
            ["--cluster-node-timeout", if with_replicas { "1500" } else { "15000" }],
            ["--repl-diskless-sync-delay", "0"],
        ];
        let start = |_| RedisServer::start_with(&program, options.as_flattened());
        let count = if with_replicas { 2 * PRIMARIES } else { PRIMARIES };
        let nodes = (0..count).map(start).collect::<Result<Vec<_>, _>>()?;
        for (index, node) in nodes.iter().enumerate() {
            ask(node, &format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1))?;
            if index < PRIMARIES {
                let slots = SLOTS * index / PRIMARIES..SLOTS * (index + 1) / PRIMARIES;
                let slots: Vec<_> = slots.map(|slot| slot.to_string()).collect();
                ask(node, &format!("CLUSTER ADDSLOTS {}", slots.join(" ")))?;
            }
            for other in &nodes[..index] {
                ask(node, &format!("CLUSTER MEET 127.0.0.1 {}", other.port()))?;
            }
        }
        for (primary, replica) in nodes.iter().zip(&nodes[PRIMARIES..]) {
            wait_for(
                replica,
                &format!("CLUSTER REPLICATE {}", ask(primary, "CLUSTER MYID")?),
                "OK",
            )?;
        }
        for replica in &nodes[PRIMARIES..] {
            wait_for(replica, "INFO replication", "master_link_status:up")?;
        }
        for node in &nodes {
            wait_for(node, "CLUSTER INFO", "cluster_state:ok")?;
        }
        Ok(Self { nodes })
    }
}

fn ask(node: &RedisServer, command: &str) -> redis::RedisResult<String> {
    let mut request = redis::Cmd::new();
    request.arg(command.split(' ').collect::<Vec<_>>()).query(&mut node.connect()?)
}

fn wait_for(node: &RedisServer, command: &str, text: &str) -> Result<(), Box<dyn Error>> {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !ask(node, command).is_ok_and(|reply| reply.contains(text)) {
        if Instant::now() > deadline {
            return Err(format!("{command} never said {text}").into());
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}
