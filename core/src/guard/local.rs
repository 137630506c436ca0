//! A guard in this process's memory.

use alloc::{collections::BTreeSet, vec::Vec};
use core::{fmt, time::Duration};

use ahash::RandomState;
use hashbrown::HashMap;

use super::lock::Mutex;
use super::{Claim, Digest, Ticket, Token, check_key, check_result, checked, new_token};
use crate::remote::{Environment, RedisError, RedisResult};
use crate::stored::zeroed_bytes;

/// Expired entries that one call removes: more than it can add, and few enough to be quick.
const SWEPT_A_CALL: usize = 8;

/// How much a local guard holds. At a limit it refuses, and forgets nothing that is live.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LocalLimits {
    /// Windows, claims and results together. Each takes about 250 bytes.
    pub keys: usize,
    /// The bytes of all results together.
    pub result_bytes: usize,
}

impl LocalLimits {
    /// A million keys and 256 MiB of results.
    pub const DEFAULT: Self = Self { keys: 1_000_000, result_bytes: 256 << 20 };
}

/// A guard that only this process sees, for any number of threads. [`Guard`](super::Guard)
/// describes its calls.
pub struct LocalGuard {
    environment: Environment,
    entries: Mutex<Entries>,
}

/// A key's digest, and whether the entry is a claim's and not a window's.
type Name = ([u8; 32], bool);

struct Entry {
    ends: Duration,
    token: Token,
    fingerprint: Digest,
    result: Option<Vec<u8>>,
}

struct Entries {
    by_name: HashMap<Name, Entry, RandomState>,
    by_end: BTreeSet<(Duration, Name)>,
    result_bytes: usize,
    limits: LocalLimits,
    now: Duration,
}

#[allow(missing_docs, reason = "`Guard` describes them")]
impl LocalGuard {
    /// An empty guard on the system's clock.
    #[cfg(feature = "std")]
    pub fn new(limits: LocalLimits) -> Self {
        Self::with_environment(limits, Environment::SYSTEM)
    }

    /// An empty guard on this clock.
    pub fn with_environment(limits: LocalLimits, environment: Environment) -> Self {
        let [a, b, c, d] = [(); 4].map(|()| environment.token());
        let by_name = HashMap::with_hasher(RandomState::with_seeds(a, b, c, d));
        let entries = Entries {
            by_name,
            by_end: BTreeSet::new(),
            result_bytes: 0,
            limits,
            now: Duration::ZERO,
        };
        Self { environment, entries: Mutex::new(entries) }
    }

    pub fn first(&self, key: Digest, window: Duration) -> RedisResult<bool> {
        check_key(key)?;
        let (name, window) = ((key.0, false), checked(window)?);
        self.with_entries(|entries| match entries.live(name) {
            Some(_) => Ok(false),
            None => entries.begin(name, Token::default(), key, window).map(|()| true),
        })
    }

    pub fn claim(&self, key: Digest, fingerprint: Digest, lease: Duration) -> RedisResult<Claim> {
        check_key(key)?;
        let (name, lease, token) = ((key.0, true), checked(lease)?, new_token(self.environment));
        self.with_entries(|entries| match entries.live(name) {
            Some(entry) if entry.fingerprint != fingerprint => Ok(Claim::Conflict),
            Some(Entry { result: None, .. }) => Ok(Claim::InProgress),
            Some(Entry { result: Some(result), .. }) => {
                let mut copy = zeroed_bytes(result.len() as u64)?;
                copy.copy_from_slice(result);
                Ok(Claim::Done(copy))
            }
            None => {
                entries.begin(name, token, fingerprint, lease)?;
                Ok(Claim::Acquired(Ticket { key, token }))
            }
        })
    }

    pub fn extend(&self, ticket: Ticket, lease: Duration) -> RedisResult<()> {
        let lease = checked(lease)?;
        self.with_entries(|entries| {
            let name = entries.owned(ticket)?;
            entries.renew(name, lease, None);
            Ok(())
        })
    }

    pub fn complete(&self, ticket: Ticket, result: Vec<u8>, keep: Duration) -> RedisResult<()> {
        let keep = check_result(&result).and(checked(keep))?;
        self.with_entries(|entries| {
            let entry =
                entries.live((ticket.key.0, true)).filter(|entry| entry.token == ticket.token);
            if entry.is_some_and(|entry| entry.result.as_ref() == Some(&result)) {
                return Ok(());
            }
            let name = entries.owned(ticket)?;
            entries.make_room(0, result.len())?;
            entries.renew(name, keep, Some(result));
            Ok(())
        })
    }

    pub fn release(&self, ticket: Ticket) -> RedisResult<()> {
        self.with_entries(|entries| entries.owned(ticket).map(|name| _ = entries.remove(name)))
    }

    fn with_entries<T>(&self, call: impl FnOnce(&mut Entries) -> RedisResult<T>) -> RedisResult<T> {
        let now = (self.environment.now)();
        let mut entries = self.entries.lock()?;
        entries.now = entries.now.max(now);
        (0..SWEPT_A_CALL).take_while(|_| entries.remove_one_expired()).for_each(drop);
        call(&mut entries)
    }
}

impl Entries {
    fn live(&self, name: Name) -> Option<&Entry> {
        self.by_name.get(&name).filter(|entry| entry.ends > self.now)
    }

    fn owned(&self, ticket: Ticket) -> RedisResult<Name> {
        let name = (ticket.key.0, true);
        let is_owner = |entry: &Entry| entry.token == ticket.token && entry.result.is_none();
        if self.live(name).is_some_and(is_owner) { Ok(name) } else { Err(RedisError::ClaimLost) }
    }

    fn begin(
        &mut self,
        name: Name,
        token: Token,
        fingerprint: Digest,
        time: Duration,
    ) -> RedisResult<()> {
        self.remove(name);
        self.make_room(1, 0)?;
        let bytes = (2 * self.by_name.capacity() * size_of::<(Name, Entry)>()) as u64;
        self.by_name.try_reserve(1).map_err(|_| crate::Error::OutOfMemory { bytes })?;
        self.insert(name, Entry { ends: self.now + time, token, fingerprint, result: None });
        Ok(())
    }

    fn renew(&mut self, name: Name, time: Duration, result: Option<Vec<u8>>) {
        if let Some(entry) = self.remove(name) {
            self.insert(name, Entry { ends: self.now + time, result, ..entry });
        }
    }

    fn make_room(&mut self, keys: usize, bytes: usize) -> RedisResult<()> {
        while self.by_name.len() + keys > self.limits.keys
            || self.result_bytes + bytes > self.limits.result_bytes
        {
            if !self.remove_one_expired() {
                let LocalLimits { keys, result_bytes } = self.limits;
                return Err(RedisError::GuardFull { keys, result_bytes });
            }
        }
        Ok(())
    }

    fn insert(&mut self, name: Name, entry: Entry) {
        self.result_bytes += entry.result.as_ref().map_or(0, Vec::len);
        self.by_end.insert((entry.ends, name));
        self.by_name.insert(name, entry);
    }

    fn remove(&mut self, name: Name) -> Option<Entry> {
        let entry = self.by_name.remove(&name)?;
        self.by_end.remove(&(entry.ends, name));
        self.result_bytes -= entry.result.as_ref().map_or(0, Vec::len);
        Some(entry)
    }

    fn remove_one_expired(&mut self) -> bool {
        let expired = self.by_end.first().copied().filter(|&(ends, _)| ends <= self.now);
        expired.and_then(|(_, name)| self.remove(name)).is_some()
    }
}

impl fmt::Debug for LocalGuard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("LocalGuard").finish_non_exhaustive()
    }
}
