use std::time::Duration;

use bloomwire::BloomFilter;
use bloomwire_tests::RedisServer;

use crate::{Folder, numbered};

/// Filters `growing` and `window`, each with the numbers below 10,000.
fn layered() -> Folder {
    let folder = Folder::with_filter("a\n");
    let window = BloomFilter::window(20_000, 1e-9, Duration::from_secs(3600));
    for filter in [BloomFilter::growing(1e-9), window] {
        let mut filter = filter.unwrap();
        filter.update(0..10_000);
        filter.save(folder.path(filter.params().kind().name())).unwrap();
    }
    folder
}

#[test]
fn info_names_the_kind() {
    let folder = layered();
    let [fixed, growing, window] =
        ["f", "growing", "window"].map(|name| folder.json(&format!("info {name} --check")));
    assert_eq!([&fixed["kind"], &growing["kind"], &window["kind"]], ["fixed", "growing", "window"]);
    assert_eq!([&fixed["layers"], &growing["layers"], &window["layers"]], [1, 2, 5]);
    assert!(growing["ceiling"].as_u64().unwrap() > 1_000_000_000 && growing["seconds"].is_null());
    assert_eq!([&window["seconds"], &window["ceiling"]], [3600.0, 20_000.0]);
}

#[test]
fn both_kinds_go_to_redis_and_back_but_do_not_merge() {
    let (server, folder) = (RedisServer::start().unwrap(), layered());
    let url = server.url();
    for kind in ["growing", "window"] {
        folder.ok(&format!("push {kind} {url} {kind}"), "");
        let [remote, local] =
            [format!("info {url} {kind}"), format!("info {kind}")].map(|info| folder.json(&info));
        for field in ["kind", "layers", "seconds", "ceiling", "bytes", "estimated_count"] {
            assert_eq!(remote[field], local[field]);
        }
        folder.ok(&format!("pull {url} {kind} -o back"), "");
        assert_eq!(folder.ok("check -c back", numbered(0..20_000)), b"10000\n");
        folder.refuses(&format!("push {kind} {url} {kind}"), "", "a name that is free");
        folder.refuses(&format!("push f {url} {kind} --merge"), "", "no single bitmap");
        folder.refuses(&format!("push {kind} {url} {kind} --merge"), "", "cannot be merged");
        folder.refuses(
            &format!("merge f {kind} -o out"),
            "",
            &format!("{kind} is a {kind} filter"),
        );
    }
    folder.refuses("dedup --state window", "a\n", "would forget");
}
