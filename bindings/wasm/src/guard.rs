//! The guard, whose calls each give an [`Operation`]. Digests and tickets cross as bytes.

use alloc::{boxed::Box, vec::Vec};
use core::{cell::Cell, time::Duration};

use bloomwire::guard::{self, Claim, Digest, LocalLimits, Ticket};
use bloomwire::remote::Options;
use wasm_bindgen::prelude::*;

use crate::digests::pieces;
use crate::environment::{JAVASCRIPT, JAVASCRIPT_ASCII};
use crate::error::{Result, Thrown};
use crate::filter::Source;
use crate::foreign::read_list;
use crate::keys::scratch;
use crate::operation::Operation;
use crate::room;

/// The digest of the parts in the scratch area, which are laid out as for `hash_pieces`.
#[wasm_bindgen(js_name = guardDigestOfPieces)]
pub fn digest_of_pieces(count: usize) -> Result<Box<[u8]>> {
    Ok(digest_in_scratch(count)?.to_bytes().into())
}

fn digest_in_scratch(count: usize) -> Result<Digest> {
    room::for_keys(1)?;
    // SAFETY: there is one thread, and no JavaScript runs while this borrow lasts.
    Ok(Digest::of_parts(pieces(unsafe { &*scratch() }, count)))
}

#[wasm_bindgen(js_name = guardDigestOfParts)]
pub fn digest_of_parts(lengths: &[f64], parts: &Source) -> Result<Box<[u8]>> {
    room::for_keys(lengths.len())?;
    Ok(Digest::of_parts(read_list(lengths, parts)?.iter().map(Vec::as_slice)).to_bytes().into())
}

#[wasm_bindgen]
pub struct Guard {
    inner: guard::Guard,
    /// For a local guard, whose replays are copied with no reply to check the room for.
    largest_result: Option<Cell<usize>>,
}

#[wasm_bindgen]
impl Guard {
    pub fn redis(namespace: Option<Vec<u8>>) -> Self {
        let namespace = namespace.as_deref().unwrap_or(guard::Guard::DEFAULT_NAMESPACE.as_bytes());
        Self { inner: guard::Guard::redis(namespace, JAVASCRIPT_ASCII), largest_result: None }
    }

    pub fn local(keys: Option<usize>, result_bytes: Option<usize>) -> Self {
        let limits = LocalLimits {
            keys: keys.unwrap_or(LocalLimits::DEFAULT.keys),
            result_bytes: result_bytes.unwrap_or(LocalLimits::DEFAULT.result_bytes),
        };
        Self { inner: guard::Guard::local(limits, JAVASCRIPT), largest_result: Some(Cell::new(0)) }
    }

    pub fn first(&self, key: &[u8], ttl: Option<f64>) -> Result<Operation> {
        Ok(self.inner.first(digest(key)?, time(ttl, guard::Guard::DEFAULT_WINDOW)).into())
    }

    /// Spares the usual key's digest a trip through JavaScript.
    #[wasm_bindgen(js_name = firstOfPieces)]
    pub fn first_of_pieces(&self, count: usize, ttl: Option<f64>) -> Result<Operation> {
        Ok(self
            .inner
            .first(digest_in_scratch(count)?, time(ttl, guard::Guard::DEFAULT_WINDOW))
            .into())
    }

    pub fn claim(
        &self,
        key: &[u8],
        fingerprint: Option<Vec<u8>>,
        lease: Option<f64>,
    ) -> Result<Operation> {
        if let Some(largest) = &self.largest_result {
            room::for_message(largest.get())?;
        }
        let fingerprint = fingerprint.map_or_else(|| Ok(Digest::none()), |bytes| digest(&bytes))?;
        Ok(self
            .inner
            .claim(digest(key)?, fingerprint, time(lease, guard::Guard::DEFAULT_LEASE))
            .into())
    }

    pub fn extend(&self, owner: &[u8], lease: Option<f64>) -> Result<Operation> {
        Ok(self.inner.extend(ticket(owner)?, time(lease, guard::Guard::DEFAULT_LEASE)).into())
    }

    pub fn complete(
        &self,
        owner: &[u8],
        len: f64,
        result: &Source,
        ttl: Option<f64>,
    ) -> Result<Operation> {
        // One byte too many is enough for core to refuse.
        let len = len.min((guard::Guard::MAX_RESULT + 1) as f64);
        room::for_message(len as usize)?;
        if let Some(largest) = &self.largest_result {
            largest.set(largest.get().max(len as usize));
        }
        let keep = time(ttl, guard::Guard::DEFAULT_KEEP);
        Ok(self.inner.complete(ticket(owner)?, result.to_vec(0, len)?, keep).into())
    }

    pub fn release(&self, owner: &[u8]) -> Result<Operation> {
        Ok(self.inner.release(ticket(owner)?).into())
    }
}

/// The status, numbered as in `js/guard/claim.ts`, and then the ticket or the result.
pub fn to_bytes(claim: Claim) -> Vec<u8> {
    match claim {
        Claim::Acquired(ticket) => [&[0], &ticket.to_bytes()[..]].concat(),
        Claim::InProgress => [1].into(),
        Claim::Done(result) => [&[2], &result[..]].concat(),
        Claim::Conflict => [3].into(),
    }
}

fn time(seconds: Option<f64>, default: Duration) -> Duration {
    seconds.map_or(default, Options::seconds)
}

fn digest(bytes: &[u8]) -> Result<Digest> {
    exact(bytes).map(Digest::from_bytes)
}

fn ticket(bytes: &[u8]) -> Result<Ticket> {
    exact(bytes).map(Ticket::from_bytes)
}

fn exact<const LEN: usize>(bytes: &[u8]) -> Result<[u8; LEN]> {
    bytes.try_into().map_err(|_| Thrown::new("InvalidArgument", "this is no digest or ticket"))
}
