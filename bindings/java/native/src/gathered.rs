//! The chunks of a batch, joined again: a call on Redis takes all its keys at once, and so does
//! an all-or-nothing add under a scheme that can refuse a key.

use bloomwire_c::*;

use crate::env::{Env, Outcome};
use crate::keys::packed;

#[derive(Default)]
struct Keys {
    data: Vec<u8>,
    ends: Vec<usize>,
    keeps_surrogates: bool,
}

/// The address of some keys, which Java holds in a long.
#[repr(transparent)]
#[derive(Clone, Copy, Default)]
pub struct Gathered(pub u64);

impl Gathered {
    fn keys<'call>(self) -> &'call mut Keys {
        // SAFETY: it came from `gather`, and one Java thread uses it and then frees it.
        unsafe { &mut *(self.0 as *mut Keys) }
    }

    pub fn keeps_surrogates(self) -> bool {
        self.keys().keeps_surrogates
    }

    /// Each key's bytes, valid until the keys change.
    pub fn each<'call>(self) -> impl Iterator<Item = &'call [u8]> {
        let (keys, mut start) = (&*self.keys(), 0);
        keys.ends.iter().map(move |&end| &keys.data[std::mem::replace(&mut start, end)..end])
    }

    pub fn append(self, env: Env, data: &[u8], ends: &[usize]) -> Outcome<()> {
        let keys = self.keys();
        env.reserve(&mut keys.data, data.len())?;
        env.reserve(&mut keys.ends, ends.len())?;
        keys.ends.extend(ends.iter().map(|end| keys.data.len() + end));
        keys.data.extend_from_slice(data);
        Ok(())
    }

    /// As their decimal text, since a batch may mix them with other keys.
    pub fn append_integers(self, env: Env, numbers: &[u64]) -> Outcome<()> {
        let (mut data, mut digits) = (Vec::new(), itoa::Buffer::new());
        let put = |&number: &u64| {
            data.extend_from_slice(digits.format(number as i64).as_bytes());
            data.len()
        };
        let ends: Vec<_> = numbers.iter().map(put).collect();
        self.append(env, &data, &ends)
    }

    /// Valid until the keys change.
    pub fn batch(self) -> bloomwire_keys {
        let keys = self.keys();
        packed(&keys.data, &keys.ends)
    }
}

natives! {
    fn gather(_env, keeps_surrogates: bool) -> Gathered {
        Ok(Gathered(Box::into_raw(Box::new(Keys { keeps_surrogates, ..Keys::default() })) as u64))
    }

    fn countGathered(_env, keys: Gathered) -> u64 {
        Ok(keys.keys().ends.len() as u64)
    }

    fn freeGathered(_env, keys: Gathered) -> () {
        // SAFETY: `gather` made it from a box, and Java frees it once, after its last use.
        drop(unsafe { Box::from_raw(keys.0 as *mut Keys) });
        Ok(())
    }
}
