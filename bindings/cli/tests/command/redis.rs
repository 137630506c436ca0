use std::net::TcpListener;
use std::process::Command;

use bloomwire::{BloomFilter, Codec, KeyType, Params};
use bloomwire_tests::{RedisCluster, RedisServer};

use crate::{Folder, assert_refused, numbered};

fn assert_round_trip(folder: &Folder, url: &str, options: &str) {
    folder.ok(&format!("push f {url} name{options}"), "");
    folder.ok(&format!("pull {url} name -o back{options}"), "");
    assert_eq!(folder.read("back"), folder.read("f"));
}

#[test]
fn a_filter_goes_to_a_server_and_back() {
    let (server, folder) = (RedisServer::start().unwrap(), Folder::with_filter(&numbered(0..1000)));
    let url = server.url();
    assert_round_trip(&folder, &url, "");
    let (remote, local) = (folder.json(&format!("info {url} name --check")), folder.json("info f"));
    for field in ["capacity", "blocks", "estimated_count", "fill_ratio"] {
        assert_eq!(remote[field], local[field]);
    }
    assert!(remote["ttl"].is_null());
    folder.ok(&format!("push f {url} name --ttl 3600"), "");
    assert!(folder.json(&format!("info {url} name"))["ttl"].as_f64().unwrap() > 3000.0);
    folder.refuses(&format!("push f {url} name --ttl 0"), "", "TTL");
}

#[test]
fn any_node_of_a_cluster_will_do() {
    let (cluster, folder) = (RedisCluster::start("redis-server", false).unwrap(), Folder::new());
    folder.ok("build --shards 12 -o f", numbered(0..10_000));
    assert_round_trip(&folder, &cluster.nodes[1].url(), "");
}

#[test]
fn check_fails_on_a_missing_or_overfull_filter() {
    let (server, folder) = (RedisServer::start().unwrap(), Folder::with_filter(&numbered(0..1000)));
    let url = server.url();
    folder.refuses(&format!("info {url} name --check"), "", "no key \"name\"");
    folder.refuses(&format!("pull {url} name -o f"), "", "no key \"name\"");
    folder.ok(&format!("push f {url} name"), "");
    folder.ok("build -p 1e-9 -o more", numbered(1000..2000));
    folder.ok(&format!("push more {url} name --merge"), "");
    assert_eq!(folder.run(&format!("info {url} name --check"), "").status.code(), Some(1));
    folder.ok(&format!("pull {url} name -o both"), "");
    assert_eq!(folder.ok("check -c both", numbered(0..2000)), b"2000\n");
    assert_eq!(folder.run("info both --check", "").status.code(), Some(1));
}

#[test]
fn a_password_is_used_and_never_printed() {
    let server = RedisServer::start().unwrap();
    let lock = redis::cmd("CONFIG")
        .arg(&["SET", "requirepass", "se/cret"])
        .exec(&mut server.connect().unwrap());
    lock.unwrap();
    let (folder, host) = (Folder::with_filter("a\n"), format!("127.0.0.1:{}", server.port()));
    let url = format!("redis://:se%2Fcret@{host}");
    assert_round_trip(&folder, &url, "");
    folder.refuses(&format!("info redis://{host} name"), "", "NOAUTH");
    let mut from_variable = folder.command(&format!("info redis://{host} name"));
    assert!(from_variable.env("REDISCLI_AUTH", "se/cret").output().unwrap().status.success());

    for arguments in [
        format!("info redis://:wrongcret@{host} name"),
        format!("info redis://:se/cret@{host} name"),
        format!("info {url}"),
        format!("info {url} {url}"),
        format!("info {url} redis://:se\"cret@{host}"),
        format!("info f name {url}"),
        format!("push {url} name f"),
        format!("push f {url} name --ttl {url}"),
        "check unix:///redis.sock?pass=secret".into(),
        url.clone(),
    ] {
        let output = folder.run(&arguments, "");
        assert_refused(&output, "");
        assert!(!String::from_utf8(output.stderr).unwrap().contains("cret"), "{arguments}");
    }
}

#[test]
fn tls_checks_the_certificate() {
    let folder = Folder::with_filter("a\n");
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
        -keyout key.pem -out cert.pem";
    let made =
        Command::new("openssl").args(request.split(' ')).current_dir(folder.path("")).output();
    assert!(made.unwrap().status.success());
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let [cert, key] = ["cert.pem", "key.pem"].map(|name| folder.path(name).display().to_string());
    let options = [
        ["--tls-port", &port],
        ["--tls-cert-file", &cert],
        ["--tls-key-file", &key],
        ["--tls-auth-clients", "no"],
    ];
    let _server = RedisServer::start_with("redis-server", options.as_flattened()).unwrap();
    let url = format!("rediss://127.0.0.1:{port}");
    assert_round_trip(&folder, &url, " --cacert cert.pem");
    folder.refuses(&format!("info {url} name"), "", "certificate");
}

#[test]
fn a_filter_of_redissons_keeps_its_scheme_in_a_file() {
    let (server, folder) = (RedisServer::start().unwrap(), Folder::new());
    let params = Params::redisson(1000, 1e-6, Codec::Marshalling, KeyType::Long).unwrap();
    let mut filter = BloomFilter::with_params(params).unwrap();
    filter.update(0..100);
    filter.save(folder.path("f")).unwrap();
    let url = server.url();
    folder.ok(&format!("push f {url} name"), "");
    folder.ok(&format!("push f {url} name --merge"), "");
    folder.refuses(&format!("pull {url} name -o back --codec fst"), "", "name both");
    folder.ok(&format!("pull {url} name -o back --known-member 7"), "");
    assert_eq!(folder.read("back"), folder.read("f"));
    for info in ["info back", &format!("info {url} name --codec marshalling --key-type long")] {
        let info = folder.json(info);
        let named = ["scheme", "codec", "key_type"].map(|field| info[field].as_str().unwrap());
        assert_eq!(named, ["redisson", "marshalling", "long"]);
    }
    assert_eq!(folder.ok("check back", "99\n100\n"), b"99\n");
    folder.refuses("check back", "id\n", "cannot check \"id\": this filter's keys are Java longs");
}
