use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{fs, thread};

use bloomwire_tests::{RedisCluster, RedisServer};

use crate::{Folder, assert_refused, exchange, finish, numbered};

fn dedup(url: &str) -> String {
    format!("dedup --redis {url} --name seen")
}

#[test]
fn racing_runs_print_each_line_once_between_them() {
    let (server, folder, list) =
        (RedisServer::start().unwrap(), Folder::new(), numbered(0..40_000));
    let run = || String::from_utf8(folder.ok(&dedup(&server.url()), &list)).unwrap();
    let printed =
        thread::scope(|scope| [(); 3].map(|()| scope.spawn(run)).map(|run| run.join().unwrap()));
    let mut numbers: Vec<u32> =
        printed.concat().lines().map(|line| line.parse().unwrap()).collect();
    numbers.sort_unstable();
    assert!(numbers.into_iter().eq(0..40_000));
    folder.refuses(&(dedup(&server.url()) + " -n 5"), "a\n", "is a growing filter");
    folder.refuses(&(dedup(&server.url()) + " -p 1%"), "a\n", "has --error-rate 1e-9");
}

#[test]
fn a_shared_filter_that_fills_stops_the_run() {
    let (server, folder) = (RedisServer::start().unwrap(), Folder::new());
    folder.ok(&(dedup(&server.url()) + " -n 1000"), numbered(0..600));
    let output = folder.run(&dedup(&server.url()), numbered(0..2000));
    assert_refused(&output, "the filter is full");
    assert!(output.stdout.starts_with(numbered(600..1000).as_bytes()));
    assert!(output.stdout.len() < numbered(600..1060).len());
}

/// A proxy for one connection. Once the flag is set, it hangs up in place of the next reply
/// to an add.
fn losing_proxy(server: &RedisServer) -> (String, Arc<AtomicBool>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://{}", listener.local_addr().unwrap());
    let mut redis = TcpStream::connect(("127.0.0.1", server.port())).unwrap();
    let loses = Arc::new(AtomicBool::new(false));
    let flag = loses.clone();
    thread::spawn(move || {
        let mut client = listener.accept().unwrap().0;
        let (mut from, mut to) = (client.try_clone().unwrap(), redis.try_clone().unwrap());
        thread::spawn(move || io::copy(&mut from, &mut to));
        let mut reply = [0; 4096];
        // Only blocks of the bitmap make a reply this long.
        while let Ok(len @ 1..) = redis.read(&mut reply)
            && !(loses.load(SeqCst) && len > 256)
        {
            client.write_all(&reply[..len]).unwrap();
        }
        client.shutdown(Shutdown::Both)
    });
    (url, flag)
}

#[test]
fn the_lines_of_a_lost_reply_are_printed() {
    let (server, folder) = (RedisServer::start().unwrap(), Folder::new());
    let (url, loses) = losing_proxy(&server);
    let mut child = folder.command(&(dedup(&url) + " -n 1M")).spawn().unwrap();
    exchange(&mut child, "a\n", "a\n");
    loses.store(true, SeqCst);
    let output = finish(child, b"b\nc\nb\n");
    assert_refused(&output, "after line 4. No answer came for the last 3 lines");
    assert_eq!(output.stdout, b"b\nc\n");
    assert_eq!(folder.ok(&dedup(&server.url()), "a\nb\nc\nd\n"), b"d\n");
}

#[test]
fn a_cluster_is_not_asked_twice() {
    let (cluster, folder) = (RedisCluster::start("redis-server", false).unwrap(), Folder::new());
    let mut child = folder.command(&dedup(&cluster.nodes[0].url())).spawn().unwrap();
    exchange(&mut child, "a\na\n", "a\n");
    for node in &cluster.nodes {
        let mut kill = redis::cmd("CLIENT");
        kill.arg(&["KILL", "TYPE", "normal"]).exec(&mut node.connect().unwrap()).unwrap();
    }
    let output = finish(child, b"b\n");
    assert_refused(&output, "No answer came");
    assert_eq!(output.stdout, b"b\n");
}

#[test]
fn recorded_lines_that_cannot_be_written_are_kept() {
    let (server, folder) = (RedisServer::start().unwrap(), Folder::new());
    let mut child =
        folder.command(&dedup(&server.url())).env("TMPDIR", folder.path("")).spawn().unwrap();
    exchange(&mut child, "a\n", "a\n");
    child.stdout = None;
    let output = finish(child, b"a\nb\n");
    let kept = fs::read_dir(folder.path("")).unwrap().next().unwrap().unwrap().path();
    assert_refused(&output, kept.to_str().unwrap());
    assert_eq!(fs::read(kept).unwrap(), b"b\n");
}

#[test]
#[cfg(unix)]
fn a_signal_while_the_output_is_blocked_loses_nothing() {
    let (server, folder) = (RedisServer::start().unwrap(), Folder::new());
    let (list, spare) = (numbered(0..50_000), Folder::new());
    folder.write("list", &list);
    let arguments = dedup(&server.url()) + " list";
    let mut child = folder.command(&arguments).env("TMPDIR", spare.path("")).spawn().unwrap();
    // The first line is a batch of its own, and the next batch is more than a pipe holds.
    exchange(&mut child, "", "0\n1\n");
    crate::dedup_state::end_by(rustix::process::Signal::TERM, &mut child);
    let kept = fs::read_dir(spare.path("")).unwrap().next().unwrap().unwrap().path();
    let rest = [fs::read(kept).unwrap(), folder.ok(&arguments, "")].concat();
    assert!(rest == numbered(1..50_000).as_bytes());
}
