//! Dividing a batch into requests that may overtake each other.

use alloc::{vec, vec::Vec};

use super::RedisResult;
use super::join::join;
use super::keys::Call;

/// Answers each of `keys` for `call`. `send` gets up to `size` distinct keys, and says which were
/// present. Only a key's first place is sent, so no later one can be the one that is new.
pub(super) async fn once_each<T: Ord + Copy, F>(
    keys: &[T],
    call: Call,
    size: usize,
    at_once: usize,
    send: impl Fn(Vec<T>) -> F,
) -> RedisResult<Vec<bool>>
where
    F: Future<Output = RedisResult<Vec<bool>>>,
{
    let mut places: Vec<(T, usize)> = keys.iter().copied().zip(0..).collect();
    places.sort_unstable();
    let mut first_of = vec![0; keys.len()];
    for repeats in places.chunk_by(|left, right| left.0 == right.0) {
        repeats.iter().for_each(|&(_, place)| first_of[place] = repeats[0].1);
    }
    let firsts: Vec<_> = (0..keys.len()).filter(|&place| first_of[place] == place).collect();
    let parts: Vec<_> = firsts.chunks(size).collect();
    let send = |part: usize| send(parts[part].iter().map(|&place| keys[place]).collect());
    let replies = join(parts.len(), at_once, send).await?;
    let mut answers = vec![false; keys.len()];
    for (&place, was_present) in firsts.iter().zip(replies.into_iter().flatten()) {
        answers[place] = was_present == (call == Call::Contains);
    }
    if call == Call::Contains {
        (0..keys.len()).for_each(|place| answers[place] = answers[first_of[place]]);
    }
    Ok(answers)
}
