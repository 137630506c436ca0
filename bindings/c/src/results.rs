//! Taking a finished operation's result. A call that fails leaves it there.

#![allow(clippy::result_large_err, reason = "a result of another kind is moved once, and back")]

use std::mem::MaybeUninit;

use bloomwire::remote::Outcome as Finished;

use crate::filter::{bloomwire_filter, create};
use crate::operation::{bloomwire_operation, out_of_turn};
use crate::params::bloomwire_stats;
use crate::pointers::{put, required, room};
use crate::redis::bloomwire_redis_filter;
use crate::status::{Outcome, bloomwire_status, status};

/// `convert` hands back a result that is not the one asked for.
fn take<T>(
    operation: Option<&mut bloomwire_operation>,
    convert: impl FnOnce(Finished) -> Result<T, Finished>,
) -> Outcome<T> {
    let result = &mut required(operation, "operation")?.result;
    let Some(finished) = result.take() else { return out_of_turn() };
    convert(finished).or_else(|other| {
        *result = Some(other);
        out_of_turn()
    })
}

/// Takes the result of an open, a create or a publish.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_operation_take_redis_filter(
    operation: Option<&mut bloomwire_operation>,
    out: Option<&mut MaybeUninit<*mut bloomwire_redis_filter>>,
) -> bloomwire_status {
    let convert = |finished| match finished {
        Finished::Filter(filter) => Ok(Box::into_raw(Box::new(bloomwire_redis_filter(filter)))),
        other => Err(other),
    };
    status(|| put(out, || take(operation, convert)))
}

/// Takes the result of a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_operation_take_filter(
    operation: Option<&mut bloomwire_operation>,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    let convert = |finished| match finished {
        Finished::Snapshot(filter) => Ok(filter.into_shared()),
        other => Err(other),
    };
    create(out, || take(operation, convert))
}

/// Takes the result of an add_many or a contains_many. `count` must be that of its keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_operation_take_answers(
    operation: Option<&mut bloomwire_operation>,
    answers: *mut bool,
    count: usize,
) -> bloomwire_status {
    status(|| {
        // SAFETY: the header's rule for a pointer with a size.
        let slots = unsafe { room(answers, count, "answers")? };
        let answers = take(operation, |finished| match finished {
            Finished::Answers(answers) if answers.len() == count => Ok(answers),
            other => Err(other),
        })?;
        slots.iter_mut().zip(answers).for_each(|(slot, answer)| _ = slot.write(answer));
        Ok(())
    })
}

/// Takes the result of a stats.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_operation_take_stats(
    operation: Option<&mut bloomwire_operation>,
    out: Option<&mut MaybeUninit<bloomwire_stats>>,
) -> bloomwire_status {
    let convert = |finished| match finished {
        Finished::Stats(stats) => Ok(stats.into()),
        other => Err(other),
    };
    status(|| put(out, || take(operation, convert)))
}

/// Takes the result of a ttl: milliseconds, or -1 if the filter does not expire.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_operation_take_ttl(
    operation: Option<&mut bloomwire_operation>,
    out: Option<&mut MaybeUninit<i64>>,
) -> bloomwire_status {
    let convert = |finished| match finished {
        Finished::Ttl(ttl) => Ok(ttl.map_or(-1, |ttl| ttl.as_millis() as i64)),
        other => Err(other),
    };
    status(|| put(out, || take(operation, convert)))
}
