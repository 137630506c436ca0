//! Bloomwire beside the fastest Rust filters, hashing included. Prints rows for the report.
//!
//! Arguments, if any, name the groups to run: 1k, 1M, uuids, whole, 100M, kinds, kernels, threads,
//! start-up.

mod floors;
mod peers;

use std::hint::black_box;
use std::path::Path;
use std::sync::RwLock;

use bloomwire::{BloomFilter, Kernel, Kind};
use bloomwire_benches::filter::{Owned, Shared, TimedKey, filled, fillers};
use bloomwire_benches::matrix::{
    self, BATCH, Calls, Entrant, Field, MILLION, Mode, ONE, Packed, Threaded,
};
use bloomwire_benches::race::{ERROR_RATE, OURS, fresh_process, race, timed, wanted};
use bloomwire_benches::url;
use floors::{HASH_AND_READ, HashAndRead};
use foldhash::fast::FixedState;
use peers::{FASTBLOOM, Fastbloom, Growable, SBBF, Sbbf, empty_sbbf, load_sbbf, xxh3};

/// A peer has no batches, so its loop stands beside each of our modes.
const LOOP: Mode = ("*", Calls::One);
const LOCKED: Mode = ("one, shared", Calls::OneLocked);

struct Filters {
    owned: Owned,
    shared: Shared,
    sbbf: Sbbf,
    fastbloom: Fastbloom,
    floor: HashAndRead,
}

impl Filters {
    fn filled(capacity: usize, held: usize) -> Self {
        let ours = filled(capacity, held);
        Self {
            floor: HashAndRead::new(&ours),
            shared: Shared::shared(&ours),
            owned: Owned::new(ours),
            sbbf: Sbbf::filled(capacity, held),
            fastbloom: Fastbloom::filled(capacity, held),
        }
    }
}

impl Field for Filters {
    fn entrants<K: TimedKey>(&mut self, modes: &[Mode]) -> Vec<Entrant<'_, K>> {
        let shared = [(LOCKED.0, ONE.1), ("batch, shared", BATCH.1)];
        let floors = [modes, &[LOCKED, shared[1]]].concat();
        let mut modes = modes.to_vec();
        if self.owned.now.params().capacity() >= MILLION as u64 {
            modes.push(("batch, all cores", Calls::AllCores));
        }
        vec![
            Entrant::new(OURS, &mut self.owned, &modes),
            Entrant::new(OURS, &mut self.shared, &shared).adds_only(),
            Entrant::new(SBBF, &mut self.sbbf, &[LOOP, LOCKED]),
            Entrant::new(FASTBLOOM, &mut self.fastbloom, &[LOOP, LOCKED]),
            Entrant::new(HASH_AND_READ, &mut self.floor, &floors),
        ]
    }

    fn race_whole(&mut self, case: &dyn Fn(&str) -> String, folder: &Path) {
        let (ours, theirs) = (&folder.join("ours"), &folder.join("theirs"));
        let bytes = self.owned.now.bitmap().to_vec();
        let copy = std::cell::RefCell::new(bytes.clone());
        let plain_copy = |_: &mut Self| {
            timed(|| black_box(copy.borrow_mut().as_mut_slice()).copy_from_slice(&bytes))
        };
        let union = |f: &mut Self| timed(|| f.owned.now.union_with(&f.owned.start).unwrap());
        let peer_union = |f: &mut Self| timed(|| f.fastbloom.0.now.union(&f.fastbloom.0.start));
        let stats = |f: &mut Self| timed(|| f.owned.now.stats());
        let save = |f: &mut Self| timed(|| f.owned.now.save(ours).unwrap());
        let peer_save = |f: &mut Self| timed(|| f.sbbf.save(theirs));
        let load = |_: &mut Self| timed(|| BloomFilter::load(ours).unwrap());
        let peer_load = |_: &mut Self| timed(|| load_sbbf(theirs));
        let mmap = |_: &mut Self| timed(|| BloomFilter::mmap(ours).unwrap());
        let copying = "floor: a plain copy";
        let unions =
            [(OURS, &union as _), (FASTBLOOM, &peer_union as _), (copying, &plain_copy as _)];
        race(&case("union"), 1, self, &unions);
        race(&case("stats"), 1, self, &[(OURS, &stats), (copying, &plain_copy)]);
        let plain = &folder.join("plain");
        let replace = |_: &mut Self| timed(|| floors::replace(plain, &bytes));
        let read = |_: &mut Self| timed(|| floors::read_and_hash(plain, &mut copy.borrow_mut()));
        let (replacing, reading) = ("floor: write, sync and rename", "floor: read and checksum");
        race(&case("save"), 1, self, &[(OURS, &save), (SBBF, &peer_save), (replacing, &replace)]);
        race(&case("load"), 1, self, &[(OURS, &load), (SBBF, &peer_load), (reading, &read)]);
        race(&case("mmap"), 1, self, &[(OURS, &mmap), ("baseline: our load", &load)]);
        assert!(BloomFilter::load(ours).unwrap() == self.owned.now);
        assert!(load_sbbf(theirs).as_bytes() == self.sbbf.0.now.as_bytes());
    }
}

fn measure_kind(label: &str, empty: BloomFilter, keys: &[Vec<&str>; 2]) {
    let grows = empty.params().kind() == Kind::Growing;
    let (mut ours, mut fixed) = (Owned::new(empty), Owned::new(filled(MILLION, 0)));
    let mut growable = Growable::empty();
    let mut entrants = vec![Entrant::new(OURS, &mut ours, &[ONE, BATCH])];
    if grows {
        entrants.push(Entrant::new("growable-bloom-filter", &mut growable, &[LOOP]));
    }
    entrants.push(Entrant::new("baseline: our fixed filter", &mut fixed, &[ONE, BATCH]));
    matrix::measure(label, entrants, keys);
}

/// What a CPU without this one's best instructions would get.
fn measure_kernels() {
    let packed = Packed::workload(MILLION, url);
    for kernel in Kernel::available().skip(1) {
        let mut ours = Owned::new(filled(MILLION, 0).with_kernel(kernel));
        let mut sbbf = Sbbf::filled(MILLION, 0);
        let entrants = vec![
            Entrant::new(OURS, &mut ours, &[ONE, BATCH]),
            Entrant::new("baseline: sbbf-rs-safe, on AVX2", &mut sbbf, &[LOOP]),
        ];
        let label = format!("Rust, other kernels\turls, {kernel:?}\t1M");
        matrix::measure(&label, entrants, &packed.each_ref().map(Packed::keys));
    }
}

fn measure_two_threads() {
    let ours = filled(MILLION, 0).into_shared();
    let sbbf = RwLock::new(empty_sbbf(MILLION));
    let builder = fastbloom::AtomicBloomFilter::with_false_pos(ERROR_RATE);
    let atomic = builder.hasher(FixedState::default()).expected_items(MILLION);
    let filters = [
        Threaded::ours(OURS, &ours),
        Threaded::new(
            SBBF,
            || sbbf.write().unwrap().reset(),
            |key| {
                let hash = xxh3(&key);
                sbbf.write().unwrap().insert_hash(hash)
            },
            |key| {
                let hash = xxh3(&key);
                sbbf.read().unwrap().contains_hash(hash)
            },
        ),
        Threaded::new(
            FASTBLOOM,
            || atomic.clear(),
            |key| atomic.insert(key),
            |key| atomic.contains(key),
        ),
    ];
    matrix::measure_two_threads("Rust", filters);
    println!(
        "# Rust, two threads: {SBBF} is behind an RwLock, and {FASTBLOOM} is its atomic filter"
    );
}

fn measure_start_up() {
    let folder = tempfile::tempdir().unwrap();
    let (ours, theirs) = (folder.path().join("ours"), folder.path().join("theirs"));
    filled(MILLION, MILLION).save(&ours).unwrap();
    Sbbf::filled(MILLION, MILLION).save(&theirs);
    race(
        "Rust, start-up\t-\t1M\topen and check\tone",
        1,
        &mut (),
        &[
            (OURS, &|()| fresh_process(&[&"--open", &ours])),
            (SBBF, &|()| fresh_process(&[&"--open-sbbf", &theirs])),
            ("floor: an empty process", &|()| fresh_process(&[&"--exit"])),
        ],
    );
}

fn measure_all() {
    bloomwire::set_max_threads(1);
    println!("# Rust: kernel {}", Kernel::best().name());
    println!("# Rust, `one, shared`: the peers and the floor are behind a Mutex");
    matrix::measure_fixed("Rust", Filters::filled);
    if wanted("kinds") {
        matrix::for_each_kind("Rust", measure_kind);
    }
    if wanted("kernels") {
        measure_kernels();
    }
    if wanted("threads") {
        measure_two_threads();
    }
    if wanted("start-up") {
        measure_start_up();
    }
}

fn main() {
    let (words, member) = (Vec::from_iter(std::env::args().skip(1)), fillers(1).start);
    // The options are for the fresh processes of `measure_start_up`.
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["--exit"] => {}
        ["--open", path] => assert!(BloomFilter::mmap(path).unwrap().contains(member)),
        ["--open-sbbf", path] => assert!(load_sbbf(path.as_ref()).contains_hash(xxh3(&member))),
        _ => measure_all(),
    }
}
