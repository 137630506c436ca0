//! Dividing a batch into requests that may overtake each other.

use alloc::{vec, vec::Vec};

use super::RedisResult;
use super::join::{SHARDS_AT_ONCE, join};
use super::keys::Call;

/// How keys are divided among requests.
pub(super) struct Parts {
    pub size: usize,
    pub at_once: usize,
    pub are_sorted: bool,
}

impl Parts {
    /// For a filter that has no shards to keep the connection busy.
    pub fn of(size: usize) -> Self {
        Self { size, at_once: SHARDS_AT_ONCE, are_sorted: false }
    }
}

/// Answers each of `keys` for `call`. `send` gets up to `size` distinct keys, and says which were
/// present. Only a key's first place is sent, so no later one can be the one that is new.
pub(super) async fn once_each<T: Ord + Copy, F>(
    keys: &[T],
    call: Call,
    Parts { size, at_once, are_sorted }: Parts,
    send: impl Fn(Vec<T>) -> F,
) -> RedisResult<Vec<bool>>
where
    F: Future<Output = RedisResult<Vec<bool>>>,
{
    let mut places: Vec<(T, usize)> = keys.iter().copied().zip(0..).collect();
    places.sort_unstable();
    let (mut first_of, mut firsts) = (vec![0; keys.len()], Vec::with_capacity(keys.len()));
    for repeats in places.chunk_by(|left, right| left.0 == right.0) {
        repeats.iter().for_each(|&(_, place)| first_of[place] = repeats[0].1);
        firsts.push(repeats[0].1);
    }
    if !are_sorted {
        firsts.sort_unstable();
    }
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
