//! A Redis Cluster of our own.

use std::error::Error;
use std::ffi::OsStr;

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
            ["--cluster-replica-validity-factor", "0"],
            ["--repl-diskless-sync-delay", "0"],
        ];
        let start = |_| RedisServer::start_with(&program, options.as_flattened());
        let count = if with_replicas { 2 * PRIMARIES } else { PRIMARIES };
        let nodes = (0..count).map(start).collect::<Result<Vec<_>, _>>()?;
        for (index, node) in nodes.iter().enumerate() {
            node.ask(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1))?;
            if index < PRIMARIES {
                let slots = SLOTS * index / PRIMARIES..SLOTS * (index + 1) / PRIMARIES;
                let slots: Vec<_> = slots.map(|slot| slot.to_string()).collect();
                node.ask(&format!("CLUSTER ADDSLOTS {}", slots.join(" ")))?;
            }
            for other in &nodes[..index] {
                node.ask(&format!("CLUSTER MEET 127.0.0.1 {}", other.port()))?;
            }
        }
        for (primary, replica) in nodes.iter().zip(&nodes[PRIMARIES..]) {
            replica
                .wait_for(&format!("CLUSTER REPLICATE {}", primary.ask("CLUSTER MYID")?), "OK")?;
        }
        for replica in &nodes[PRIMARIES..] {
            replica.wait_for("INFO replication", "master_link_status:up")?;
        }
        for node in &nodes {
            node.wait_for("CLUSTER INFO", "cluster_state:ok")?;
            // A node votes only for a replica that it knows to be one.
            for primary in &nodes[..count - PRIMARIES] {
                node.wait_for("CLUSTER NODES", &format!("slave {}", primary.ask("CLUSTER MYID")?))?;
            }
        }
        Ok(Self { nodes })
    }
}
