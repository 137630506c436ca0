//! What a bitmap says about the keys in it.

use crate::Params;
use crate::bitmap::Block;
use crate::kernel::{Job, Lanes};
use crate::scheme::LANES;
use crate::sizing::power;
use crate::table::Table;

/// How full a filter is. Every number is finite, even with every bit set.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// About how many distinct keys were added. With every bit set, it is a lower bound.
    pub estimated_count: u64,
    /// The share of bits that are set, from 0 to 1.
    pub fill_ratio: f64,
    /// The chance that a key that was never added is found now.
    pub current_error_rate: f64,
    /// Whether the filter holds more keys than it was sized for, by more than chance can
    /// explain, or has every bit set.
    pub over_capacity: bool,
}

/// Standard deviations by which the set bits must pass those expected at capacity, so that a
/// filter that is exactly full does not raise an alarm.
pub(crate) const ALARM_MARGIN: f64 = 5.0;

impl Stats {
    pub(crate) fn measure(table: &Table) -> Self {
        #[cfg(feature = "foreign")]
        if let Some(chain) = table.chain() {
            return chain.stats(table);
        }
        let (params, shape) = (table.params(), table.params().shape());
        let (mut ones, mut rate_sum) = (0, 0.0);
        for shard in table.bitmap().blocks().chunks(shape.blocks as usize) {
            let (shard_ones, round_rate) = table.kernel.run(Count(shard));
            ones += shard_ones;
            rate_sum += power(round_rate, shape.rounds.into());
        }
        Self::from_ones(params, ones, rate_sum / f64::from(shape.shards))
    }

    pub(crate) fn from_ones(params: &Params, ones: u64, current_error_rate: f64) -> Self {
        let (bits, shape) = (params.bits() as f64, params.shape());
        let full = ones == params.bits();
        let fill_ratio = ones as f64 / bits;
        let finite_fill = if full { 1.0 - 0.5 / bits } else { fill_ratio };
        // Each key adds this to the logarithm of the share of bits that are clear.
        let log_clear_a_key = libm::log1p(-(LANES as f64) / bits) * f64::from(shape.rounds);
        let estimated_count = (libm::log1p(-finite_fill) / log_clear_a_key + 0.5) as u64;
        let log_clear_at_capacity = log_clear_a_key * params.capacity() as f64;
        Self {
            estimated_count,
            fill_ratio,
            current_error_rate,
            over_capacity: full
                || (estimated_count > params.capacity()
                    && is_beyond_chance(ones as f64, bits, log_clear_at_capacity)),
        }
    }
}

/// Whether `ones` is too far from what a filter has at its capacity. The scatter is taken there
/// too, because the estimate's own grows without bound as the last bits fill.
fn is_beyond_chance(ones: f64, bits: f64, log_clear: f64) -> bool {
    let clear = libm::exp(log_clear);
    let excess = ones - bits * (1.0 - clear);
    let variance = bits * clear * (1.0 - clear * (1.0 - log_clear));
    excess * excess > ALARM_MARGIN * ALARM_MARGIN * variance
}

/// Counts a shard's set bits, and the chance that one round of an absent key finds its own set.
struct Count<'a>(&'a [Block]);

impl Job for Count<'_> {
    type Output = (u64, f64);

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> (u64, f64) {
        let (mut ones, mut patterns) = (0, 0.0);
        for blocks in self.0.chunks(64) {
            // A block's counts are packed in a word, so that the next loop takes several at once.
            let mut packed = [0; 64];
            for (slot, block) in packed.iter_mut().zip(blocks) {
                *slot = u64::from_le_bytes(lanes.load(block).map(|word| word.count_ones() as u8));
            }
            let mut products = 0;
            for counts in packed {
                let count = |lane: usize| counts >> (8 * lane) & 0xFF;
                let four = |first| (first..first + 4).map(count).product::<u64>() & 0xFFFF_FFFF;
                ones += (0..LANES).map(count).sum::<u64>();
                products += four(0) * four(4);
            }
            patterns += products as i64 as f64;
        }
        (ones, patterns / power(64.0, LANES as u64) / self.0.len() as f64)
    }
}
