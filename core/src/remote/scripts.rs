//! What runs in Redis, and how it is called.

use alloc::{string::String, string::ToString, vec, vec::Vec};
use core::time::Duration;

use spin::Once;

use super::error::{Fault, text};
use super::operation::Io;
use super::{RedisError, Request};

pub(crate) struct Script {
    source: &'static str,
    hash: Once<String>,
}

/// Joins files of `lua/`, after the prelude.
macro_rules! script {
    ($($file:literal),+) => {
        $crate::remote::scripts::Script::new(concat!(
            $crate::remote::scripts::script!(@ "prelude"),
            $($crate::remote::scripts::script!(@ $file)),+
        ))
    };
    (@ $file:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/remote/lua/", $file, ".lua"))
    };
}
pub(crate) use script;

pub(crate) static INSPECT: Script = script!("inspect");
pub(crate) static READ: Script = script!("guard", "blocks", "read");
pub(crate) static WRITE: Script = script!("guard", "blocks", "union", "pieces", "write");
pub(crate) static FILL: Script = script!("guard", "blocks", "union", "pieces", "fill");
pub(crate) static COMMAND: Script = script!("guard", "command");
pub(crate) static STAGE: Script = script!("guard", "stage");
pub(crate) static SWAP: Script = script!("expiry", "guard", "swap");

impl Script {
    pub const fn new(source: &'static str) -> Self {
        Self { source, hash: Once::new() }
    }

    /// Gives the reply without its status.
    pub async fn run(
        &'static self,
        io: &Io,
        key: &[u8],
        arguments: &[&[u8]],
    ) -> Result<Vec<u8>, Fault> {
        let request = |by_hash, script| Request {
            by_hash,
            script,
            keys: vec![key.to_vec()],
            arguments: arguments.iter().map(|argument| argument.to_vec()).collect(),
        };
        let hash = self.hash.call_once(|| sha1_smol::Sha1::from(self.source).digest().to_string());
        let mut reply = io.send(request(true, hash)).await;
        // `SCRIPT LOAD` has no key to find the node by, so the script goes again in full.
        if reply.as_ref().is_err_and(|message| is_unknown_script(message)) {
            reply = io.send(request(false, self.source)).await;
        }
        let mut reply = reply.map_err(|message| RedisError::from_client(message, key))?;
        match (!reply.is_empty()).then(|| reply.remove(0)) {
            Some(b'+') => Ok(reply),
            Some(b'!') => Err(Fault::Stale),
            Some(b'~') => Err(Fault::Lapsed),
            Some(b'=') => Err(RedisError::Busy { key: text(key) }.into()),
            Some(b'?') => Err(RedisError::Foreign { key: text(key) + ":staging:…" }.into()),
            _ => Err(RedisError::BadReply.into()),
        }
    }
}

fn is_unknown_script(message: &str) -> bool {
    message.contains("NOSCRIPT") || message.contains("No matching script")
}

/// Runs one command on `key`, if it still ends in `trailer`, and gives the integer reply.
pub(crate) async fn command(
    io: &Io,
    key: &[u8],
    trailer: &[u8],
    words: &[&[u8]],
) -> Result<i64, Fault> {
    integer(COMMAND.run(io, key, &[&[trailer], words].concat()).await?)
}

pub(crate) fn integer(reply: Vec<u8>) -> Result<i64, Fault> {
    Ok(i64::from_le_bytes(reply.try_into().map_err(|_| RedisError::BadReply)?))
}

pub(crate) fn milliseconds(time: Duration) -> Vec<u8> {
    decimal(time.as_millis() as u64)
}

pub(crate) fn decimal(number: u64) -> Vec<u8> {
    itoa::Buffer::new().format(number).into()
}

/// A MessagePack array of strings. Clients pay for each argument, and Lua unpacks this one in a
/// single call.
pub(crate) struct Words {
    packed: Vec<u8>,
    count: u32,
}

impl Words {
    const ARRAY_32: u8 = 0xDD;
    const STRING_8: u8 = 0xD9;

    pub fn with_capacity(words: usize) -> Self {
        let mut packed = Vec::with_capacity(5 + 12 * words);
        packed.extend([Self::ARRAY_32, 0, 0, 0, 0]);
        Self { packed, count: 0 }
    }

    /// `word` must be shorter than 256 bytes.
    #[inline]
    pub fn push(&mut self, word: &[u8]) -> &mut Self {
        self.packed.extend([Self::STRING_8, word.len() as u8]);
        self.packed.extend_from_slice(word);
        self.count += 1;
        self
    }

    #[inline]
    pub fn push_number(&mut self, number: u64) -> &mut Self {
        self.push(itoa::Buffer::new().format(number).as_bytes())
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.packed[1..5].copy_from_slice(&self.count.to_be_bytes());
        self.packed
    }
}

/// The first and last offset of each piece of `len` bytes.
pub(crate) fn ranges(starts: impl ExactSizeIterator<Item = u64>, len: u64) -> Vec<u8> {
    let mut words = Words::with_capacity(2 * starts.len());
    starts.for_each(|start| _ = words.push_number(start).push_number(start + len - 1));
    words.finish()
}
