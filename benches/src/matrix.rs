//! The cases that Rust and C share: which keys, capacities and modes are timed.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use bloomwire::{BloomFilter, Codec, Funnel, KeyType, Params};

use crate::filter::{Filter, TimedKey};
use crate::race::{ERROR_RATE, best_times, count_on_two_threads, print_row, race, timed, wanted};
use crate::{Workload, document, id, long_url, probes, short_id, text, url, uuid};

pub const MILLION: usize = 1_000_000;

/// Enough that their blocks in a filter for 100M keys cannot stay in cache between turns.
const KEYS_AT_100M: usize = 2 * MILLION;

#[derive(Clone, Copy)]
pub enum Calls {
    One,
    /// Adds only, each under a lock that nobody else wants.
    OneLocked,
    Batches(usize),
    AllCores,
}

/// A name for the row, and how the keys are passed.
pub type Mode = (&'static str, Calls);

pub const ONE: Mode = ("one", Calls::One);
pub const BATCH: Mode = ("batch", Calls::Batches(usize::MAX));
const SMALL_BATCHES: [Mode; 2] =
    [("batch of 10", Calls::Batches(10)), ("batch of 1,000", Calls::Batches(1000))];

pub struct Entrant<'a, K> {
    name: &'static str,
    filter: &'a mut dyn Filter<K>,
    modes: Vec<Mode>,
    looks_up: bool,
}

impl<'a, K> Entrant<'a, K> {
    pub fn new(name: &'static str, filter: &'a mut dyn Filter<K>, modes: &[Mode]) -> Self {
        Self { name, filter, modes: modes.to_vec(), looks_up: true }
    }

    /// For a filter whose lookups are the same code as another entrant's.
    pub fn adds_only(self) -> Self {
        Self { looks_up: false, ..self }
    }
}

/// The fixed filters that an interface races.
pub trait Field {
    /// `modes` are those that the case asks of Bloomwire.
    fn entrants<K: TimedKey>(&mut self, modes: &[Mode]) -> Vec<Entrant<'_, K>>;

    /// Races the calls on whole filters. `case` gives the columns for a call.
    fn race_whole(&mut self, case: &dyn Fn(&str) -> String, folder: &Path);
}

/// Text keys end to end, as when read from a file. Scattered ones would slow the peers more.
pub struct Packed {
    text: String,
    lengths: Vec<usize>,
}

impl Packed {
    pub fn new(keys: Vec<String>) -> Self {
        Self { text: keys.concat(), lengths: keys.iter().map(String::len).collect() }
    }

    pub fn workload(count: usize, make: fn(u64) -> String) -> [Self; 2] {
        let Workload { added, probes } = Workload::new(count, make);
        [added, probes].map(Self::new)
    }

    pub fn keys(&self) -> Vec<&str> {
        let mut rest = self.text.as_str();
        let next = |&length| {
            let (key, after) = rest.split_at(length);
            rest = after;
            key
        };
        self.lengths.iter().map(next).collect()
    }
}

fn on_all_cores<T>(work: impl FnOnce() -> T) -> T {
    bloomwire::set_max_threads(0);
    let result = work();
    bloomwire::set_max_threads(1);
    result
}

/// Times `one` or, given its size, `batches`, as `calls` says.
fn pass<K>(
    filter: &mut dyn Filter<K>,
    keys: &[K],
    calls: Calls,
    one: impl FnOnce(&mut dyn Filter<K>) -> usize,
    batches: impl FnOnce(&mut dyn Filter<K>, usize),
) -> Duration {
    match calls {
        Calls::One => timed(|| one(filter)),
        Calls::OneLocked => timed(|| filter.add_each_locked(keys)),
        Calls::Batches(size) => {
            filter.lay_out(keys, size);
            timed(|| batches(filter, size))
        }
        Calls::AllCores => on_all_cores(|| pass(filter, keys, BATCH.1, one, batches)),
    }
}

fn race_modes<K>(
    case: &str,
    entrants: &mut [Entrant<K>],
    keys: usize,
    run: impl Fn(&mut dyn Filter<K>, Calls) -> Duration,
) {
    let rows: Vec<(usize, Mode)> = (0..entrants.len())
        .flat_map(|index| entrants[index].modes.iter().map(move |&mode| (index, mode)))
        .collect();
    let times = best_times(rows.len(), |row| {
        let (index, (_, calls)) = rows[row];
        run(entrants[index].filter, calls)
    });
    for ((index, (mode, _)), time) in rows.into_iter().zip(times) {
        print_row(&format!("{case}\t{mode}"), entrants[index].name, time, keys);
    }
}

fn race_lookups<K>(label: &str, mut entrants: Vec<Entrant<K>>, keys: &[K]) {
    entrants.retain(|entrant| entrant.looks_up);
    for Entrant { name, filter, modes, .. } in &mut entrants {
        modes.retain(|(_, calls)| !matches!(calls, Calls::OneLocked));
        let mut found = 0;
        filter.lay_out(keys, 1000);
        filter.look_up_batches(keys, 1000, &mut |answers| {
            found += answers.iter().filter(|&&present| present).count();
        });
        assert_eq!(found, filter.count_present(keys), "{label}: the batches of {name} differ");
    }
    race_modes(&format!("{label}\tlookup"), &mut entrants, keys.len(), |filter, calls| {
        let batches = |filter: &mut dyn Filter<K>, size| {
            filter.look_up_batches(keys, size, &mut |answers| _ = black_box(answers));
        };
        pass(filter, keys, calls, |filter| filter.count_present(keys), batches)
    });
}

/// Races adds and then lookups. `label` has the interface, the keys and the capacity.
pub fn measure<K>(label: &str, mut entrants: Vec<Entrant<K>>, [added, probes]: &[Vec<K>; 2]) {
    race_modes(&format!("{label}\tadd"), &mut entrants, added.len(), |filter, calls| {
        filter.restore();
        pass(filter, added, calls, |f| f.add_each(added), |f, size| f.add_batches(added, size))
    });
    for Entrant { name, filter, .. } in &entrants {
        assert_eq!(filter.count_present(added), added.len(), "{label}: {name} lost a key");
    }
    race_lookups(label, entrants, probes);
}

enum Input {
    Text(fn(u64) -> String),
    Numbers(fn(u64) -> u64),
}

fn measure_input(label: &str, field: &mut impl Field, input: &Input, count: usize) {
    match *input {
        Input::Text(make) => {
            let packed = Packed::workload(count, make);
            measure(label, field.entrants(&[ONE, BATCH]), &packed.each_ref().map(Packed::keys));
        }
        Input::Numbers(make) => {
            let Workload { added, probes } = Workload::new(count, make);
            measure(label, field.entrants(&[ONE, BATCH]), &[added, probes]);
        }
    }
}

/// Small batches, other shares of present keys, and each filter's accuracy.
fn measure_uuids(language: &str, field: &mut impl Field) {
    let packed = Packed::workload(MILLION, uuid);
    let entrants = field.entrants(&[[ONE, BATCH], SMALL_BATCHES].concat());
    measure(&format!("{language}\tuuids\t1M"), entrants, &packed.each_ref().map(Packed::keys));
    for (share, percent) in [("present", 95), ("absent", 5)] {
        let label = format!("{language}\tuuids, mostly {share}\t1M");
        let packed = Packed::new(probes(MILLION, percent, uuid));
        race_lookups(&label, field.entrants(&[ONE, BATCH]), &packed.keys());
    }
    let packed = Packed::new(probes(2 * MILLION, 0, uuid));
    let absent = packed.keys();
    for Entrant { name, filter, .. } in field.entrants(&[]) {
        let Some(bits) = filter.bits() else { continue };
        let rate = filter.count_present(&absent) as f64 / absent.len() as f64;
        println!("=\t{language}\t{name}\t{:.2}\t{rate:.6}", bits as f64 / MILLION as f64);
    }
}

/// The groups `1k`, `1M`, `uuids`, `whole` and `100M`. `field` gives filters of a capacity that
/// hold a number of fillers: all but the keys to be added, since lookups cost more when it is full.
pub fn measure_fixed<F: Field>(language: &str, field: impl Fn(usize, usize) -> F) {
    let label = |keys, capacity| format!("{language}\t{keys}\t{capacity}");
    let whole = |field: &mut F, capacity| {
        let case = |call: &str| format!("{language}, whole filter\t-\t{capacity}\t{call}\tone");
        field.race_whole(&case, tempfile::tempdir().unwrap().path());
    };
    let inputs = [
        ("urls", Input::Text(url), MILLION),
        ("text", Input::Text(text), MILLION),
        ("ids", Input::Numbers(id), MILLION),
        ("short-ids", Input::Numbers(short_id), MILLION),
        ("long-urls", Input::Text(long_url), MILLION / 5),
        ("4kb", Input::Text(document), MILLION / 200),
    ];
    if wanted("1k") {
        for (keys, input) in [("uuids", Input::Text(uuid)), ("short-ids", Input::Numbers(short_id))]
        {
            measure_input(&label(keys, "1k"), &mut field(1000, 0), &input, 1000);
        }
    }
    if wanted("1M") {
        for (keys, input, count) in &inputs {
            measure_input(&label(keys, "1M"), &mut field(MILLION, MILLION - count), input, *count);
        }
    }
    if wanted("uuids") {
        measure_uuids(language, &mut field(MILLION, 0));
    }
    if wanted("whole") {
        whole(&mut field(MILLION, MILLION), "1M");
    }
    if wanted("100M") {
        let mut field = field(100 * MILLION, 100 * MILLION - KEYS_AT_100M);
        for (keys, input, _) in &inputs[..3] {
            measure_input(&label(keys, "100M"), &mut field, input, KEYS_AT_100M);
        }
        whole(&mut field, "100M");
    }
}

/// Calls `measure` with a label, an empty filter and the keys for each other kind and format.
pub fn for_each_kind(language: &str, measure: impl Fn(&str, BloomFilter, &[Vec<&str>; 2])) {
    let capacity = MILLION as u64;
    let kinds = [
        ("growing", Params::growing(Params::DEFAULT_INITIAL_CAPACITY, ERROR_RATE)),
        ("window", Params::window(capacity, ERROR_RATE, Duration::from_secs(3600))),
        ("Guava's format", Params::guava(capacity, ERROR_RATE, Funnel::Utf8)),
        (
            "Redisson's format",
            Params::redisson(capacity, ERROR_RATE, Codec::Kryo5, KeyType::String),
        ),
    ];
    let packed = Packed::workload(MILLION, uuid);
    let keys = packed.each_ref().map(Packed::keys);
    for (kind, params) in kinds {
        let empty = BloomFilter::with_params(params.unwrap()).unwrap();
        measure(&format!("{language}, {kind}\tuuids\t1M"), empty, &keys);
    }
}

/// A filter that threads share, as a turn of adds and a turn of lookups.
pub struct Threaded<'a> {
    name: &'static str,
    turns: [Turn<'a>; 2],
}

type Turn<'a> = Box<dyn Fn(&[&str]) -> Duration + 'a>;

impl<'a> Threaded<'a> {
    pub fn new(
        name: &'static str,
        clear: impl Fn() + 'a,
        add: impl Fn(&str) -> bool + Sync + 'a,
        contains: impl Fn(&str) -> bool + Sync + Copy + 'a,
    ) -> Self {
        let adds = move |keys: &[&str]| {
            clear();
            let time = timed(|| count_on_two_threads(keys, |key| add(key)));
            assert!(keys.iter().all(|key| contains(key)), "{name} lost a key");
            time
        };
        let lookups =
            move |keys: &[&str]| timed(|| count_on_two_threads(keys, |key| contains(key)));
        Self { name, turns: [Box::new(adds), Box::new(lookups)] }
    }

    pub fn ours(name: &'static str, filter: &'a bloomwire::SharedFilter) -> Self {
        let clear = || filter.clear().unwrap();
        Self::new(name, clear, |key| filter.add(key).unwrap(), |key| filter.contains(key))
    }
}

pub fn measure_two_threads<const N: usize>(language: &str, filters: [Threaded; N]) {
    let packed = Packed::workload(MILLION, uuid);
    for (index, call) in ["add", "lookup"].into_iter().enumerate() {
        let keys = &packed[index].keys();
        let turns = filters.each_ref().map(|filter| move |(): &mut ()| filter.turns[index](keys));
        let runs: [_; N] = std::array::from_fn(|at| (filters[at].name, &turns[at] as _));
        race(&format!("{language}\tuuids\t1M\t{call}\ttwo threads"), MILLION, &mut (), &runs);
    }
}
