//! Timing contenders side by side.

use std::ffi::OsStr;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

pub const OURS: &str = "bloomwire";
pub const ERROR_RATE: f64 = 0.001;

/// A race goes on until it has had both, so that a slow machine takes little longer.
const LEAST_TURNS: usize = 3;
const LEAST_TIME: Duration = Duration::from_millis(700);

/// Whether to run `group`. The program's arguments name groups, and none means all.
pub fn wanted(group: &str) -> bool {
    std::env::args().len() == 1 || std::env::args().skip(1).any(|word| word == group)
}

/// Freeing the result is not timed.
pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed()
}

#[inline(always)]
pub fn count<K>(keys: &[K], mut call: impl FnMut(&K) -> bool) -> usize {
    keys.iter().map(|key| usize::from(call(key))).sum()
}

/// As `count`, with half of the keys on each of two threads.
pub fn count_on_two_threads<K: Sync>(keys: &[K], call: impl Fn(&K) -> bool + Sync) -> usize {
    let (first, second) = keys.split_at(keys.len() / 2);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| count(first, &call));
        count(second, &call) + other.join().unwrap()
    })
}

/// The time for a fresh process of this program with these arguments, which must succeed.
pub fn fresh_process(arguments: &[&dyn AsRef<OsStr>]) -> Duration {
    let mut command = Command::new(std::env::current_exe().unwrap());
    // Cargo's folders would slow every search for a library.
    command.args(arguments).env_remove("LD_LIBRARY_PATH");
    timed(|| assert!(command.status().unwrap().success()))
}

/// Contenders take turns, so that a noisy moment hits them alike, and the best time counts.
pub fn best_times(contenders: usize, mut run: impl FnMut(usize) -> Duration) -> Vec<Duration> {
    let (mut best, start, mut turns) = (vec![Duration::MAX; contenders], Instant::now(), 0);
    while turns < LEAST_TURNS || start.elapsed() < LEAST_TIME {
        for (index, best) in best.iter_mut().enumerate() {
            *best = run(index).min(*best);
        }
        turns += 1;
    }
    best
}

/// `case` has the columns before the contender's.
pub fn print_row(case: &str, contender: &str, time: Duration, keys: usize) {
    println!("{case}\t{contender}\t{:.2}", time.as_nanos() as f64 / keys as f64);
}

/// A contender, and a turn of it, which times the part that counts.
pub type Run<'a, State> = (&'a str, &'a dyn Fn(&mut State) -> Duration);

/// Prints a row for each run, whose turn goes through `keys` keys.
pub fn race<State>(case: &str, keys: usize, state: &mut State, runs: &[Run<State>]) {
    let times = best_times(runs.len(), |index| runs[index].1(state));
    for ((contender, _), time) in runs.iter().zip(times) {
        print_row(case, contender, time, keys);
    }
}
