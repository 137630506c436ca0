//! Timing contenders side by side.

use std::hint::black_box;
use std::time::Instant;

pub const ERROR_RATE: f64 = 0.001;

/// A label, a capacity and the keys to time. The large case takes enough keys that their blocks
/// cannot stay in cache between repeats.
pub const CAPACITIES: [(&str, usize, usize); 2] =
    [("1M", 1_000_000, 1_000_000), ("100M", 100_000_000, 4_000_000)];

/// Keys that each contender goes through in a case, over all its repeats.
const KEYS_A_CASE: usize = 20_000_000;

/// A mode, a contender, and what to time. That gives the number of keys found or new, if known.
pub type Run<State, K> = (&'static str, &'static str, fn(&mut State, &[K]) -> usize);

#[inline(always)]
pub fn count<K>(keys: &[K], mut call: impl FnMut(&K) -> bool) -> usize {
    keys.iter().map(|key| usize::from(call(key))).sum()
}

/// Contenders take turns, so that a noisy moment hits them alike, and the best time counts.
pub fn race<State, K>(label: &str, state: &mut State, keys: &[K], runs: &[Run<State, K>]) {
    let mut best = vec![f64::INFINITY; runs.len()];
    for _ in 0..KEYS_A_CASE / keys.len() {
        for ((_, _, run), best) in runs.iter().zip(&mut best) {
            let start = Instant::now();
            black_box(run(state, black_box(keys)));
            *best = best.min(start.elapsed().as_nanos() as f64 / keys.len() as f64);
        }
    }
    for ((mode, contender, _), nanoseconds) in runs.iter().zip(best) {
        println!("{label}\t{mode}\t{contender}\t{nanoseconds:.2}");
    }
}
