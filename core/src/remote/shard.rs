//! One key of a filter, and following it as it is rebuilt.

use alloc::vec::Vec;

use spin::Mutex;

use super::error::{Fault, text};
use super::header::Header;
use super::names::{Suffixes, shard_key};
use super::operation::Io;
use super::scripts::{INSPECT, WRITE, command};
use super::witness::Witness;
use super::{Environment, RedisError, RedisResult};

/// A rebuild changes the trailer twice, so this many changes under one call is a storm.
pub(super) const MAX_ATTEMPTS: usize = 12;

/// A shard's key, whether or not it exists.
pub(super) struct Place {
    pub key: Vec<u8>,
    pub suffixes: Suffixes,
}

impl Place {
    /// Finds shard `index` of `name`, and what it holds now.
    pub async fn inspect(
        io: &Io,
        name: &[u8],
        index: usize,
    ) -> RedisResult<(Self, Option<Header>)> {
        let key = shard_key(name, index);
        let (real_key, header) = inspect(io, &key, index).await?;
        Ok((Self { key, suffixes: Suffixes::of(&real_key) }, header))
    }

    pub fn staging_key(&self) -> Vec<u8> {
        [&self.key[..], &self.suffixes.staging].concat()
    }

    pub fn missing(&self) -> RedisError {
        RedisError::Missing { key: text(&self.key) }
    }

    /// ORs bits into the key. Given `witness` ranges, it gives those and the pieces as they were.
    pub async fn write(
        &self,
        io: &Io,
        header: &Header,
        witness: Option<&[u8]>,
        pieces: &[&[u8]],
    ) -> Result<Vec<u8>, Fault> {
        let [left, right] = &self.suffixes.scratch;
        let start: [&[u8]; 4] = [&header.bytes, left, right, witness.unwrap_or_default()];
        WRITE.run(io, &self.key, &[&start, pieces].concat()).await
    }
}

/// What a key holds.
pub(super) struct Value {
    /// With any prefix of the client's.
    pub real_key: Vec<u8>,
    /// `None` if there is no such key.
    pub len: Option<u64>,
    pub tail: Vec<u8>,
}

impl Value {
    pub async fn inspect(io: &Io, key: &[u8]) -> RedisResult<Self> {
        let reply = INSPECT.run(io, key, &[]).await.map_err(Fault::into_error)?;
        let parse = || {
            let (len, rest) = reply.split_first_chunk()?;
            let (key_len, rest) = rest.split_first_chunk()?;
            let (real_key, tail) = rest.split_at_checked(u32::from_le_bytes(*key_len) as usize)?;
            let len = i64::from_le_bytes(*len).try_into().ok();
            Some(Self { real_key: real_key.into(), len, tail: tail.into() })
        };
        parse().ok_or(RedisError::BadReply)
    }
}

async fn inspect(io: &Io, key: &[u8], index: usize) -> RedisResult<(Vec<u8>, Option<Header>)> {
    let Value { real_key, len, tail } = Value::inspect(io, key).await?;
    Ok((real_key, len.map(|len| Header::decode(key, index, len, &tail)).transpose()?))
}

pub(super) struct Shard {
    pub place: Place,
    pub witness: Witness,
    /// The last trailer seen. An old one costs a retry and is never acted on.
    header: Mutex<Header>,
}

impl Shard {
    pub fn new(place: Place, header: Header) -> Self {
        Self { place, witness: Witness::new(&header), header: Mutex::new(header) }
    }

    pub fn header(&self) -> Header {
        *self.header.lock()
    }

    /// Reads the trailer again, and fails unless it is still this filter's.
    pub async fn refresh(&self, io: &Io) -> RedisResult<Header> {
        let known = self.header();
        let (_, found) = inspect(io, &self.place.key, known.index).await?;
        let found = found.ok_or_else(|| self.place.missing())?;
        // A clone may have adopted the file since, and the old trailer would then look foreign.
        if found.bytes == known.bytes { Ok(found) } else { self.follow(found) }
    }

    pub fn follow(&self, found: Header) -> RedisResult<Header> {
        let mut known = self.header.lock();
        if !known.goes_on_as(&found) {
            return Err(RedisError::Replaced { key: text(&self.place.key) });
        }
        *known = found;
        Ok(found)
    }

    /// Runs `call` with the trailer that we believe, and again whenever Redis has another.
    pub async fn attempt<T, F>(&self, io: &Io, call: impl Fn(Header) -> F) -> RedisResult<T>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        for _ in 0..MAX_ATTEMPTS {
            let header = self.header();
            let mut outcome = call(header).await;
            if matches!(outcome, Err(Fault::Lapsed)) {
                // The rebuild was abandoned. Without its mark it can never be swapped in.
                let unmarked = self.rewrite(io, &header, Header { next: None, ..header }).await;
                outcome = unmarked.and(Err(Fault::Stale));
            }
            match outcome {
                Ok(value) => return Ok(value),
                Err(Fault::Error(error)) => return Err(error),
                Err(_) => self.refresh(io).await?,
            };
        }
        Err(RedisError::Unsettled { key: text(&self.place.key) })
    }

    /// Unseals a file that a user has SET, and gives it a lineage. Every write starts with this.
    pub async fn adopt(&self, io: &Io, environment: Environment) -> RedisResult<()> {
        self.attempt(io, |header| async move {
            if header.lineage != 0 {
                return Ok(());
            }
            self.rewrite(io, &header, Header { lineage: environment.token(), ..header }).await
        })
        .await
    }

    /// Runs one command on the shard's key, and gives the integer reply.
    pub async fn command(&self, io: &Io, words: &[&[u8]]) -> RedisResult<i64> {
        self.attempt(io, |header| async move {
            command(io, &self.place.key, &header.bytes, words).await
        })
        .await
    }

    /// Deletes the key, and any staging key of this filter, whose lease would hold up a `create`.
    pub async fn delete(&self, io: &Io) -> RedisResult<()> {
        match self.command(io, &[b"UNLINK"]).await {
            Ok(_) | Err(RedisError::Missing { .. }) => {}
            Err(error) => return Err(error),
        }
        let header = self.header();
        if header.lineage != 0 {
            // If this fails the key still expires.
            let key = self.place.staging_key();
            let _ = command(io, &key, header.lineage_bytes(), &[b"UNLINK"]).await;
        }
        Ok(())
    }

    async fn rewrite(&self, io: &Io, old: &Header, new: Header) -> Result<(), Fault> {
        let new = new.encoded();
        command(io, &self.place.key, &old.bytes, &[b"SETRANGE", &old.offset(), &new.bytes]).await?;
        self.follow(new)?;
        Ok(())
    }
}
