//! Adding and checking many keys in one call.

use std::mem::MaybeUninit;

use bloomwire::{Key, SharedFilter};

use crate::filter::{bloomwire_filter, open};
use crate::keys::{Visit, bloomwire_keys, visit};
use crate::pointers::{required, room};
use crate::status::{Outcome, bloomwire_status, status};

/// Adds all the keys, in the fastest way. A large batch is spread over the cores. If a foreign
/// scheme refuses a key, those before it have been added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_update(
    filter: Option<&bloomwire_filter>,
    keys: Option<&bloomwire_keys>,
) -> bloomwire_status {
    // SAFETY: the header's rules for a batch.
    status(|| unsafe { visit(keys, Update(open(filter)?)) })
}

/// Adds each key in order, and writes whether it was new to `answers`, which has room for
/// `keys->count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_add_many(
    filter: Option<&bloomwire_filter>,
    keys: Option<&bloomwire_keys>,
    answers: *mut bool,
) -> bloomwire_status {
    // SAFETY: the header's rules for a batch and its answers.
    status(|| unsafe { visit(keys, Ask::<true>(open(filter)?, room_for(keys, answers)?)) })
}

/// Writes whether each key may be present to `answers`, which has room for `keys->count`. A large
/// batch is spread over the cores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_contains_many(
    filter: Option<&bloomwire_filter>,
    keys: Option<&bloomwire_keys>,
    answers: *mut bool,
) -> bloomwire_status {
    // SAFETY: the header's rules for a batch and its answers.
    status(|| unsafe { visit(keys, Ask::<false>(open(filter)?, room_for(keys, answers)?)) })
}

unsafe fn room_for<'a>(
    keys: Option<&bloomwire_keys>,
    answers: *mut bool,
) -> Outcome<&'a mut [MaybeUninit<bool>]> {
    // SAFETY: the caller gives room for an answer to each key.
    unsafe { room(answers, required(keys, "keys")?.count, "answers") }
}

struct Update<'a>(&'a SharedFilter);

impl Visit for Update<'_> {
    type Output = ();

    fn visit(self, keys: impl Iterator<Item: Key> + Send) -> Outcome<()> {
        Ok(self.0.update(keys)?)
    }
}

struct Ask<'a, const ADD: bool>(&'a SharedFilter, &'a mut [MaybeUninit<bool>]);

impl<const ADD: bool> Visit for Ask<'_, ADD> {
    type Output = ();

    fn visit(self, keys: impl Iterator<Item: Key> + Send) -> Outcome<()> {
        let answers = if ADD { self.0.add_many(keys)? } else { self.0.try_contains_many(keys)? };
        self.1.iter_mut().zip(answers).for_each(|(slot, answer)| _ = slot.write(answer));
        Ok(())
    }
}
