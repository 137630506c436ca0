//! A Redis of our own.

use std::error::Error;
use std::ffi::OsStr;
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use redis::{Client, Connection, InfoDict, RedisResult};
use tempfile::TempDir;

/// A `redis-server` from `PATH` on a free loopback port, which saves only if told to and stops on drop.
pub struct RedisServer {
    command: Command,
    process: Child,
    port: u16,
    _folder: TempDir,
}

impl RedisServer {
    /// Starts the server and waits until it answers.
    pub fn start() -> Result<Self, Box<dyn Error>> {
        Self::start_with("redis-server", &[])
    }

    /// As [`start`](Self::start), with another program or more options.
    pub fn start_with(
        program: impl AsRef<OsStr>,
        options: &[&str],
    ) -> Result<Self, Box<dyn Error>> {
        let deadline = Instant::now() + Duration::from_secs(30);
        // Another process can take the port between our choosing it and the server binding it.
        while Instant::now() < deadline {
            let mut server = Self::spawn(program.as_ref(), options)?;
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

    /// Ends it as a crash would, and starts it again on the same port and files.
    pub fn kill_and_restart(&mut self) -> Result<(), Box<dyn Error>> {
        self.process.kill()?;
        self.process.wait()?;
        self.process = self.command.spawn()?;
        self.wait_for("PING", "PONG")
    }

    /// The server's `redis://` URL.
    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// The server's port on 127.0.0.1.
    pub fn port(&self) -> u16 {
        self.port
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

    /// Sends a command whose words are separated by spaces, on a new connection.
    pub fn ask(&self, command: &str) -> RedisResult<String> {
        redis::Cmd::new().arg(command.split(' ').collect::<Vec<_>>()).query(&mut self.connect()?)
    }

    /// Repeats [`ask`](Self::ask) until the reply has `text` in it, for at most a minute.
    pub fn wait_for(&self, command: &str, text: &str) -> Result<(), Box<dyn Error>> {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !self.ask(command).is_ok_and(|reply| reply.contains(text)) {
            if Instant::now() > deadline {
                return Err(format!("{command} never said {text}").into());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    fn spawn(program: &OsStr, options: &[&str]) -> Result<Self, Box<dyn Error>> {
        let port = free_port()?;
        let folder = TempDir::new()?;
        let mut command = Command::new(program);
        let process = command
            .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""])
            .args(options)
            .current_dir(folder.path())
            .stdout(Stdio::null())
            .spawn()
            .map_err(|cause| format!("cannot start redis-server: {cause}"))?;
        Ok(Self { command, process, port, _folder: folder })
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// One that leaves room for a cluster's bus, which listens 10,000 higher.
fn free_port() -> std::io::Result<u16> {
    let mut too_high = Vec::new();
    loop {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        match listener.local_addr()?.port() {
            port @ ..55_000 => return Ok(port),
            // Where all ephemeral ports are high, as on macOS, one below them will do.
            port if too_high.len() > 20 => return Ok(port - 30_000),
            _ => too_high.push(listener),
        }
    }
}
