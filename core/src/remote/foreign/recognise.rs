//! Working out how keys are encoded from some that were added.

use alloc::vec::Vec;

use super::state::State;
use super::{bitmap, keys};
use crate::foreign::{Digest, Digester};
use crate::remote::keys::Call;
use crate::remote::operation::Io;
use crate::remote::{RedisError, RedisResult};
use crate::sizing::power;
use crate::{KeyRef, Scheme};

/// The highest chance at which a match may be a false positive, as it would be under a codec that
/// we do not know. One member is then enough for a full filter at a rate of 0.001.
const MAX_COINCIDENCE: f64 = 0.02;

/// Schemes that agree on those of these that they both take agree on every key.
const SAMPLES: [&str; 4] = ["-70000", "9000000000", "a", "😀"];

/// A scheme that is safe whichever of `schemes` the members were added under.
pub(super) async fn recognise(
    io: &Io,
    state: &State,
    schemes: Vec<Scheme>,
    members: &[Vec<u8>],
) -> RedisResult<Scheme> {
    let of_members = |scheme| {
        let digests: Option<Vec<_>> = members.iter().map(|member| digest(scheme, member)).collect();
        Some((scheme, digests?))
    };
    let (candidates, mut digests): (Vec<_>, Vec<_>) =
        schemes.into_iter().filter_map(of_members).unzip();
    let answers = keys::run(io, state, Call::Contains, &digests.concat()).await?;
    let matches = candidates.into_iter().zip(answers.chunks(members.len()));
    let matches = matches.filter(|(_, found)| !found.contains(&false));
    let matches: Vec<_> = matches.map(|(scheme, _)| scheme).collect();
    if matches.is_empty() {
        return Err(RedisError::InvalidArgument(
            "the known member is not in the filter: it was never added, or the filter has other \
             parameters or another encoding of keys",
        ));
    }
    digests.sort_unstable();
    digests.dedup();
    let is_convincing = digests.len() == 1 || {
        let ones = bitmap::count_ones(io, state).await?;
        let rate = state.chain.stats_from_ones(1, [ones].into_iter()).current_error_rate;
        let mut distinct = digests[0].clone();
        distinct.sort_unstable();
        distinct.dedup();
        digests.len() as f64 * power(rate, distinct.len() as u64) <= MAX_COINCIDENCE
    };
    widest_that_agrees(&matches).filter(|_| is_convincing).ok_or(RedisError::InvalidArgument(
        "the known member may be present by chance, or under more than one encoding of keys: give \
         more members, or name the encoding",
    ))
}

/// Of the schemes that never disagree with another, the one that takes the most keys.
fn widest_that_agrees(schemes: &[Scheme]) -> Option<Scheme> {
    let schemes = schemes.iter().copied();
    let safe = schemes.clone().filter(|&one| schemes.clone().all(|other| agree(one, other)));
    safe.min_by_key(|&scheme| samples(scheme).iter().filter(|sample| sample.is_none()).count())
}

/// Whether every key that both schemes take has the same bits under both.
pub(super) fn agree(left: Scheme, right: Scheme) -> bool {
    let mut pairs = samples(left).into_iter().zip(samples(right));
    pairs.all(|(left, right)| left.zip(right).is_none_or(|(left, right)| left == right))
}

fn samples(scheme: Scheme) -> [Option<Digest>; SAMPLES.len()] {
    SAMPLES.map(|sample| digest(scheme, sample.as_bytes()))
}

fn digest(scheme: Scheme, key: &[u8]) -> Option<Digest> {
    Digester::new(scheme).digest(KeyRef::Bytes(key)).ok()
}
