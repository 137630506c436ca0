//! What Redis holds under a foreign filter's name, and Redisson's hash of parameters.

use alloc::{format, string::String, string::ToString, vec::Vec};

use super::recognise::agree;
use super::state::WITNESSES;
use crate::remote::error::{Fault, text};
use crate::remote::header::Edition;
use crate::remote::operation::Io;
use crate::remote::scripts::{Script, decimal, script};
use crate::remote::{RedisError, RedisResult};
use crate::{Params, Scheme};

static INSPECT: Script = script!("foreign/config", "foreign/inspect");

pub(super) struct Found {
    /// With any prefix of the client's.
    pub real_key: Vec<u8>,
    /// 0 if there is no bitmap.
    pub len: u64,
    pub set_bits: Vec<u64>,
    pub config: Option<Config>,
}

#[derive(Clone)]
pub(super) struct Config {
    pub bits: u64,
    pub hashes: u32,
    /// Empty until a `publish`, which writes its scheme's code and a generation, in hex.
    pub edition: String,
    request: Option<(u64, f64)>,
}

impl Found {
    pub async fn inspect(io: &Io, key: &[u8], has_config: bool) -> RedisResult<Self> {
        let arguments: [&[u8]; 2] =
            [if has_config { b"1" } else { b"0" }, &decimal(WITNESSES as u64)];
        let reply = INSPECT.run(io, key, &arguments).await.map_err(Fault::into_error)?;
        let parse = || {
            let (len, rest) = reply.split_first_chunk()?;
            let (&[count, 0, 0, 0], rest) = rest.split_first_chunk()? else { return None };
            let (key_len, rest) = rest.split_first_chunk()?;
            let (offsets, rest) = rest.split_at_checked(4 * usize::from(count))?;
            let texts = rest.split_at_checked(u32::from_le_bytes(*key_len) as usize)?;
            Some((u64::from_le_bytes(*len), offsets.as_chunks().0, texts))
        };
        let (len, offsets, (real_key, fields)) = parse().ok_or(RedisError::BadReply)?;
        let set_bits = offsets.iter().map(|&offset| u32::from_le_bytes(offset).into()).collect();
        let foreign = || RedisError::Foreign { key: config_name(key) };
        let config = match fields.trim_ascii() {
            [] => None,
            _ => Some(Config::parse(fields).ok_or_else(foreign)?),
        };
        Ok(Self { real_key: real_key.into(), len, set_bits, config })
    }
}

impl Config {
    pub fn of(params: &Params, edition: String) -> Self {
        let request = Some((params.capacity(), params.error_rate()));
        Self { bits: params.bits(), hashes: params.hashes(), edition, request }
    }

    pub fn published(params: &Params, old: Option<&Self>, token: u64) -> Self {
        let generation = old.and_then(Self::numbered).unwrap_or_default().next().generation(token);
        Self::of(params, format!("{:04x}{generation:016x}", params.scheme().code()))
    }

    pub fn numbered(&self) -> Option<Edition> {
        u64::from_str_radix(self.edition.get(4..)?, 16).ok().map(Edition::of)
    }

    /// Fails if the bitmap was published under an encoding of keys that `scheme` would miss.
    pub fn require_encoding(&self, scheme: Scheme) -> crate::Result<()> {
        let code = self.edition.get(..4).and_then(|code| u16::from_str_radix(code, 16).ok());
        match code.map(Scheme::from_code).transpose()? {
            Some(published) if !agree(published, scheme) => published.require_same(scheme),
            _ => Ok(()),
        }
    }

    fn parse(fields: &[u8]) -> Option<Self> {
        let fields: Vec<_> = str::from_utf8(fields).ok()?.split(' ').collect();
        let [bits, hashes, edition, capacity, error_rate] = fields[..] else { return None };
        let config = Self {
            bits: bits.parse().ok()?,
            hashes: hashes.parse().ok()?,
            edition: edition.into(),
            request: capacity.parse().ok().zip(error_rate.parse().ok()),
        };
        // Scripts compare the text, as Redisson's do.
        (config.fields() == fields[..3].join(" ") && edition.len() <= 20).then_some(config)
    }

    /// What `config_fields()` gives in Lua.
    pub fn fields(&self) -> String {
        format!("{} {} {}", self.bits, self.hashes, self.edition)
    }

    /// The stored size rules, since logarithms can differ in their last bit between libraries.
    pub fn params(&self, scheme: Scheme) -> crate::Result<Params> {
        let labelled = self.request.and_then(|(capacity, rate)| {
            Params::from_foreign_parts(scheme, self.bits, self.hashes, 1, capacity, rate).ok()
        });
        labelled.map_or_else(|| Params::inferred(scheme, self.bits, self.hashes), Ok)
    }

    /// The arguments of `HSET`.
    pub fn pairs(&self) -> Vec<String> {
        let (capacity, error_rate) = self.request.unwrap_or_default();
        let pairs = [
            ("size", self.bits.to_string()),
            ("hashIterations", self.hashes.to_string()),
            ("expectedInsertions", capacity.to_string()),
            ("falseProbability", as_java_prints(error_rate)),
            ("bloomwireEdition", self.edition.clone()),
        ];
        let pairs = pairs.into_iter().filter(|(_, value)| !value.is_empty());
        pairs.flat_map(|(field, value)| [field.into(), value]).collect()
    }
}

/// For messages. `config.lua` makes the real one.
pub(super) fn config_name(key: &[u8]) -> String {
    if key.contains(&b'{') { text(key) + ":config" } else { format!("{{{}}}:config", text(key)) }
}

fn as_java_prints(rate: f64) -> String {
    match format!("{rate:E}") {
        _ if rate >= 0.001 => rate.to_string(),
        exponential if exponential.contains('.') => exponential,
        exponential => exponential.replace('E', ".0E"),
    }
}
