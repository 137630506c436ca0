//! Probing every layer for a run of keys.
//!
//! Nearly every layer that lacks a key shows that in the key's first block. So only those are
//! requested at first, and a layer's other blocks once its first has passed. The three steps work
//! on different keys, so that the cache misses overlap.

use crate::kernel::{Job, Lanes, prefetch};
use crate::table::View;

/// Keys between one step and the next.
const LEAD: usize = 8;

/// Where a sweep adds its keys.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub layer: View<'a>,
    /// Whether a key that another layer has is added too.
    pub renews: bool,
    /// The sweep stops once this many keys were new.
    pub room: u64,
}

/// Notes which keys are new if there is a target, and otherwise which are present.
pub(super) struct Sweep<'a> {
    /// At most 32, which nothing changes meanwhile if there is a target.
    pub layers: &'a [View<'a>],
    pub target: Option<Target<'a>>,
    pub hashes: &'a [u64],
    pub answers: &'a mut [bool],
}

impl Job for Sweep<'_> {
    /// How many keys were answered, and how many of those were new.
    type Output = (usize, u64);

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> (usize, u64) {
        let Self { layers, target, hashes, answers } = self;
        let (mut passed, mut added) = ([0u32; 2 * LEAD], 0);
        for front in 0..hashes.len() + 2 * LEAD {
            if let Some(&hash) = hashes.get(front) {
                layers.iter().for_each(|layer| prefetch(layer.first_probe(hash).0));
                if let Some(target) = target {
                    target.layer.unsharded().prefetch(hash);
                }
            }
            let middle = front.wrapping_sub(LEAD);
            if let Some(&hash) = hashes.get(middle) {
                let mut set = 0;
                for layer in layers.iter().rev() {
                    let (block, bits) = layer.first_probe(hash);
                    set = set << 1 | u32::from(lanes.test(block, bits));
                }
                passed[middle % passed.len()] = set;
                members(set).for_each(|index| layers[index].unsharded().prefetch(hash));
            }
            let back = front.wrapping_sub(2 * LEAD);
            let Some(&hash) = hashes.get(back) else { continue };
            let mut found = false;
            for index in members(passed[back % passed.len()]) {
                found |= layers[index].unsharded().contains(lanes, hash);
            }
            let Some(Target { layer, renews, room }) = target else {
                answers[back] = found;
                continue;
            };
            let changed = (renews || !found) && layer.unsharded().add(lanes, hash);
            let is_new = changed && !found;
            (answers[back], added) = (is_new, added + u64::from(is_new));
            if added == room {
                return (back + 1, added);
            }
        }
        (hashes.len(), added)
    }
}

#[inline(always)]
fn members(mut set: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// Whether any layer has one key, which is too few for a sweep to pay.
pub(super) struct Find<Layers>(pub Layers, pub u64);

impl<'a, Layers: Iterator<Item = View<'a>> + Clone> Job for Find<Layers> {
    type Output = bool;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> bool {
        let Self(layers, hash) = self;
        layers.clone().for_each(|layer| prefetch(layer.first_probe(hash).0));
        for layer in layers {
            let (block, bits) = layer.first_probe(hash);
            if lanes.test(block, bits) && layer.unsharded().contains(lanes, hash) {
                return true;
            }
        }
        false
    }
}
