//! The shared C library beside the Rust crate, in one process. Prints rows for the report.
//!
//! Arguments, if any, name the groups to run, which are those of the Rust benchmark.

mod library;

use std::path::Path;
use std::time::Duration;

use bloomwire::BloomFilter;
use bloomwire_benches::filter::{Owned, Shared, TimedKey, filled, fillers};
use bloomwire_benches::matrix::{self, BATCH, Entrant, Field, MILLION, Mode, ONE, Threaded};
use bloomwire_benches::race::{OURS, best_times, fresh_process, print_row, race, timed, wanted};
use library::{CFilter, Library};

const RUST: &str = "baseline: Rust";
const RUST_SHARED: &str = "baseline: Rust, shared";

struct Filters {
    c: CFilter,
    owned: Owned,
    shared: Shared,
}

impl Field for Filters {
    fn entrants<K: TimedKey>(&mut self, modes: &[Mode]) -> Vec<Entrant<'_, K>> {
        vec![
            Entrant::new(OURS, &mut self.c, modes),
            Entrant::new(RUST, &mut self.owned, modes),
            Entrant::new(RUST_SHARED, &mut self.shared, modes).adds_only(),
        ]
    }

    fn race_whole(&mut self, case: &dyn Fn(&str) -> String, folder: &Path) {
        let (c, rust, path) = (&self.c, &mut self.owned, &folder.join("filter"));
        let mut beside =
            |call, in_c: &dyn Fn() -> Duration, in_rust: &dyn Fn(&mut Owned) -> Duration| {
                race(&case(call), 1, rust, &[(OURS, &|_| in_c()), (RUST, in_rust)]);
            };
        let union = |rust: &mut Owned| timed(|| rust.now.union_with(&rust.start).unwrap());
        beside("union", &|| timed(|| c.now.union_with(&c.start)), &union);
        beside("stats", &|| timed(|| c.now.stats()), &|rust| timed(|| rust.now.stats()));
        let save = |rust: &mut Owned| timed(|| rust.now.save(path).unwrap());
        beside("save", &|| timed(|| c.now.save(path)), &save);
        let load = |_: &mut Owned| timed(|| BloomFilter::load(path).unwrap());
        beside("load", &|| timed(|| c.now.c.load(path)), &load);
        let mmap = |_: &mut Owned| timed(|| BloomFilter::mmap(path).unwrap());
        beside("mmap", &|| timed(|| c.now.c.mmap(path)), &mmap);
        c.now.save(path);
        assert!(BloomFilter::load(path).unwrap() == self.owned.now);
    }
}

fn measure_start_up() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("filter");
    filled(MILLION, MILLION).save(&path).unwrap();
    let options = ["--exit", "--import", "--open", "--open-in-rust"];
    let times = best_times(options.len(), |index| fresh_process(&[&options[index], &path]));
    let [empty, import, open, open_in_rust] = times[..] else { unreachable!() };
    let print =
        |call, name, time| print_row(&format!("C, start-up\t-\t1M\t{call}\tone"), name, time, 1);
    // Noise could make the difference zero, and the report divides by it.
    print("import", OURS, import.saturating_sub(empty).max(Duration::from_nanos(1)));
    print("import", "baseline: an empty process", empty);
    print("open and check", OURS, open);
    print("open and check", RUST, open_in_rust);
    print("open and check", "floor: an empty process", empty);
}

fn measure_all(c: &'static Library) {
    bloomwire::set_max_threads(1);
    matrix::measure_fixed("C", |capacity, held| {
        let start = filled(capacity, held);
        Filters {
            c: CFilter::new(c, &start),
            shared: Shared::shared(&start),
            owned: Owned::new(start),
        }
    });
    if wanted("kinds") {
        matrix::for_each_kind("C", |label, empty, keys| {
            let (mut in_c, mut in_rust) = (CFilter::new(c, &empty), Owned::new(empty));
            let modes = &[ONE, BATCH];
            let entrants =
                vec![Entrant::new(OURS, &mut in_c, modes), Entrant::new(RUST, &mut in_rust, modes)];
            matrix::measure(label, entrants, keys);
        });
    }
    if wanted("threads") {
        let (in_c, in_rust) = (c.import(&filled(MILLION, 0)), filled(MILLION, 0).into_shared());
        let ours =
            Threaded::new(OURS, || in_c.clear(), |key| in_c.add(&key), |key| in_c.contains(&key));
        matrix::measure_two_threads("C", [ours, Threaded::ours(RUST_SHARED, &in_rust)]);
    }
    if wanted("start-up") {
        measure_start_up();
    }
}

fn main() {
    let (words, member) = (Vec::from_iter(std::env::args().skip(1)), fillers(1).start);
    // The options are for the fresh processes of `measure_start_up`.
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["--exit", _] => {}
        ["--import", _] => _ = Library::open(),
        ["--open", path] => assert!(Library::open().mmap(path.as_ref()).contains(&member)),
        ["--open-in-rust", path] => assert!(BloomFilter::mmap(path).unwrap().contains(member)),
        _ => measure_all(Library::open()),
    }
}
