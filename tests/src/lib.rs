//! A throwaway Redis for tests and the demo.

use std::error::Error;
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use redis::{Client, Connection, InfoDict, RedisResult};
use tempfile::TempDir;

/// A `redis-server` from `PATH` on a free loopback port, which stores nothing and stops on drop.
pub struct RedisServer {
    process: Child,
    port: u16,
    _folder: TempDir,
}

impl RedisServer {
    /// Starts the server and waits until it answers.
    pub fn start() -> Result<Self, Box<dyn Error>> {
        let deadline = Instant::now() + Duration::from_secs(30);
        // Another process can take the port between our choosing it and the server binding it.
        while Instant::now() < deadline {
            let mut server = Self::spawn()?;
            while server.process.try_wait()?.is_none() && Instant::now() < deadline {
                if server.info("process_id").is_some_and(|id| id == server.process.id().to_string())
                {
                    return Ok(server);
                }
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        Err("redis-server did not start within 30 seconds".into())
    }

    /// The server's `redis://` URL.
    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// A new connection.
    pub fn connect(&self) -> RedisResult<Connection> {
        Client::open(self.url())?.get_connection_with_timeout(Duration::from_secs(5))
    }

    /// A field of `INFO server`, such as `redis_version`.
    pub fn info(&self, field: &str) -> Option<String> {
        let info: InfoDict =
            redis::cmd("INFO").arg("server").query(&mut self.connect().ok()?).ok()?;
        info.get(field)
    }

    fn spawn() -> Result<Self, Box<dyn Error>> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let folder = TempDir::new()?;
        let process = Command::new("redis-server")
            .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""])
            .current_dir(folder.path())
            .stdout(Stdio::null())
            .spawn()
            .map_err(|cause| format!("cannot start redis-server: {cause}"))?;
        Ok(Self { process, port, _folder: folder })
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
