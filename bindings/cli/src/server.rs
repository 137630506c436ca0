//! Reaching a Redis server or cluster by its URL.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use redis::cluster::{ClusterClient, ClusterConnection};
use redis::{Client, Connection, IntoConnectionInfo, TlsCertificates};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);

pub const URL_HELP: &str = "redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS. \
    Any node of a cluster will do. The password may be in REDISCLI_AUTH instead";

#[derive(Args)]
pub struct Tls {
    /// Trust the certificates in this PEM file, in place of the system's
    #[arg(long, value_name = "FILE")]
    cacert: Option<PathBuf>,
}

pub enum Server {
    Single(Box<Connection>),
    Cluster(Box<ClusterConnection>),
}

/// Evaluates `$call` with `$redis` as whichever kind of connection the server needs.
macro_rules! on_server {
    ($server:expr, |$redis:ident| $call:expr) => {
        match &mut $server {
            $crate::server::Server::Single($redis) => {
                let $redis = &mut **$redis;
                $call
            }
            $crate::server::Server::Cluster($redis) => {
                let $redis = &mut **$redis;
                $call
            }
        }
    };
}
pub(crate) use on_server;

impl Server {
    pub fn connect(url: &str, tls: &Tls) -> Result<Self> {
        Self::reach(url, tls, true)
    }

    /// For adds whose answers matter: one that is sent again calls its own keys seen.
    pub fn connect_without_resending(url: &str, tls: &Tls) -> Result<Self> {
        Self::reach(url, tls, false)
    }

    fn reach(url: &str, tls: &Tls, may_resend: bool) -> Result<Self> {
        let mut info = url.into_connection_info().map_err(|_| {
            anyhow!("the URL must look like redis://HOST:PORT, with any /, ?, # or @ in a password percent-encoded")
        })?;
        if let (None, Ok(password)) =
            (info.redis_settings().password(), std::env::var("REDISCLI_AUTH"))
        {
            let settings = info.redis_settings().clone().set_password(password);
            info = info.set_redis_settings(settings);
        }
        let read = |path: &PathBuf| {
            fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let root_cert = tls.cacert.as_ref().map(read).transpose()?;
        let certificates =
            root_cert.map(|root| TlsCertificates { client_tls: None, root_cert: Some(root) });
        let connect = || {
            let client = match certificates.clone() {
                Some(certificates) => Client::build_with_tls(info.clone(), certificates)?,
                None => Client::open(info.clone())?,
            };
            let mut connection = client.get_connection_with_timeout(CONNECT_TIMEOUT)?;
            connection.set_read_timeout(Some(REPLY_TIMEOUT))?;
            connection.set_write_timeout(Some(REPLY_TIMEOUT))?;
            if !is_cluster(&mut connection)? {
                return Ok(Self::Single(Box::new(connection)));
            }
            let mut cluster = ClusterClient::builder([info.clone()])
                .connection_timeout(CONNECT_TIMEOUT)
                .response_timeout(REPLY_TIMEOUT);
            if !may_resend {
                cluster = cluster.retries(0);
            }
            if let Some(certificates) = certificates.clone() {
                cluster = cluster.certs(certificates);
            }
            Ok(Self::Cluster(Box::new(cluster.build()?.get_connection()?)))
        };
        connect().map_err(|error: redis::RedisError| anyhow!("cannot connect to Redis: {error}"))
    }
}

/// Asks with `HELLO`, which unlike `INFO` no ACL can deny.
fn is_cluster(connection: &mut Connection) -> redis::RedisResult<bool> {
    match redis::cmd("HELLO").query::<std::collections::HashMap<String, redis::Value>>(connection) {
        Ok(facts) => Ok(facts.get("mode") == Some(&redis::Value::BulkString(b"cluster".into()))),
        // Some proxies lack the command, and hide any cluster behind them.
        Err(error) if error.code() == Some("ERR") => Ok(false),
        Err(error) => Err(error),
    }
}
