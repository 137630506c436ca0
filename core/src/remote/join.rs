//! Running parts of a conversation side by side, so that their requests go out together.

use alloc::{boxed::Box, vec::Vec};
use core::{future::poll_fn, pin::Pin, task::Poll};

/// Shards that are worked on at once. With the parts of each, this bounds a step at 64 requests.
pub(super) const SHARDS_AT_ONCE: usize = 16;
pub(super) const PARTS_AT_ONCE: usize = 4;

/// The results of `task(0)` to `task(count - 1)`, of which at most `limit` run at once.
///
/// After an error no more are started, but those that run are finished, so that no request is
/// sent whose reply nobody reads.
pub(super) async fn join<T, E, F: Future<Output = Result<T, E>>>(
    count: usize,
    limit: usize,
    task: impl Fn(usize) -> F,
) -> Result<Vec<T>, E> {
    if count == 1 {
        return Ok(alloc::vec![task(0).await?]);
    }
    let mut running: Vec<(usize, Pin<Box<F>>)> = Vec::new();
    let (mut results, mut error, mut started) = (Vec::with_capacity(count), None, 0);
    poll_fn(|context| {
        let mut at = 0;
        loop {
            if at == running.len() {
                if at == limit || started == count || error.is_some() {
                    return if running.is_empty() { Poll::Ready(()) } else { Poll::Pending };
                }
                running.push((started, Box::pin(task(started))));
                started += 1;
            }
            match running[at].1.as_mut().poll(context) {
                Poll::Pending => at += 1,
                Poll::Ready(result) => match (running.remove(at).0, result) {
                    (index, Ok(value)) => results.push((index, value)),
                    (_, Err(failure)) => _ = error.get_or_insert(failure),
                },
            }
        }
    })
    .await;
    results.sort_unstable_by_key(|(index, _)| *index);
    error.map_or_else(|| Ok(results.into_iter().map(|(_, value)| value).collect()), Err)
}
