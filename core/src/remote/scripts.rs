//! What runs in Redis, and how it is called.

use alloc::{string::String, string::ToString, vec, vec::Vec};

use spin::Once;

use super::error::{Fault, text};
use super::operation::Io;
use super::{RedisError, Request};

pub(super) struct Script {
    source: &'static str,
    hash: Once<String>,
}

macro_rules! script {
    ($($file:literal),+) => {
        Script { source: concat!($(include_str!(concat!("lua/", $file, ".lua"))),+), hash: Once::new() }
    };
}

pub(super) static INSPECT: Script = script!("inspect");
pub(super) static READ: Script = script!("guard", "blocks", "read");
pub(super) static WRITE: Script = script!("guard", "blocks", "union", "write");
pub(super) static FILL: Script = script!("guard", "blocks", "union", "fill");
pub(super) static COMMAND: Script = script!("guard", "command");
pub(super) static STAGE: Script = script!("guard", "stage");
pub(super) static SWAP: Script = script!("guard", "swap");

impl Script {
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
pub(super) async fn command(
    io: &Io,
    key: &[u8],
    trailer: &[u8],
    words: &[&[u8]],
) -> Result<i64, Fault> {
    let reply = COMMAND.run(io, key, &[&[trailer], words].concat()).await?;
    Ok(i64::from_le_bytes(reply.try_into().map_err(|_| RedisError::BadReply)?))
}

pub(super) fn decimal(number: u64) -> Vec<u8> {
    itoa::Buffer::new().format(number).into()
}

/// The first and last offset of each piece of `len` bytes, as a MessagePack array of strings.
/// Clients pay for each argument, and Lua unpacks this one in a single call.
pub(super) fn ranges(starts: impl ExactSizeIterator<Item = u64>, len: u64) -> Vec<u8> {
    const ARRAY_32: u8 = 0xDD;
    const SHORT_STRING: u8 = 0xA0;
    let mut packed = Vec::with_capacity(5 + 20 * starts.len());
    packed.push(ARRAY_32);
    packed.extend((2 * starts.len() as u32).to_be_bytes());
    let mut buffer = itoa::Buffer::new();
    for offset in starts.flat_map(|start| [start, start + len - 1]) {
        let digits = buffer.format(offset).as_bytes();
        packed.push(SHORT_STRING | digits.len() as u8);
        packed.extend_from_slice(digits);
    }
    packed
}
