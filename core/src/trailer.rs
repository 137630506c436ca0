//! What follows the bitmap in the stored form. Numbers are little-endian.
//!
//! ```text
//!  0  u8   kind: 0 is a fixed filter     40  u64  seal: XXH3 of the bitmap
//!  1  u8   scheme: 0 is native           48  24 bytes for `remote/header.rs`, else 0
//!  2  u8   flags: 1 is sealed
//!  3  u8   rounds                        The footer, the same in every version:
//!  4  u32  shards                        72  u32  length of the whole trailer
//!  8  u64  blocks in each shard          76  u32  format version
//! 16  u64  seed                          80  u64  XXH3 of the trailer up to here
//! 24  u64  capacity                      88  "BLOOMWIR"
//! 32  f64  error rate
//! ```
//!
//! `foreign/trailer.rs` and `layered/trailer.rs` use some of these fields in their own ways, and
//! list layers before the footer.

use alloc::{vec, vec::Vec};

use crate::bitmap::Bitmap;
use crate::body::Body;
#[cfg(feature = "foreign")]
use crate::foreign::{Chain, Scheme};
use crate::hash::xxh3;
use crate::table::Table;
use crate::{Damage, Error, Kind, Params, Result, Shape};

/// The version of the stored form that this build writes.
pub const FORMAT_VERSION: u32 = 1;

pub(crate) const TRAILER_LEN: usize = 96;
const FOOTER_LEN: usize = 24;
#[cfg(any(feature = "foreign", feature = "layered"))]
pub(crate) const LAYERS_AT: usize = TRAILER_LEN - FOOTER_LEN;
pub(crate) const LAYER_LEN: usize = 16;
/// The check and the magic, which the check cannot cover.
const UNCHECKED_LEN: usize = 16;
/// No version's trailer is longer, so a damaged length cannot cause a large read.
const MAX_TRAILER_LEN: u64 = 1 << 16;
pub(crate) const MAGIC: [u8; 8] = *b"BLOOMWIR";
const NATIVE_SCHEME: u8 = 0;
const SEALED: u8 = 1;

pub(crate) struct Trailer {
    pub params: Params,
    /// The bitmap's checksum. A bitmap that changes in place has none.
    pub seal: Option<u64>,
    #[cfg(feature = "foreign")]
    pub chain: Option<Chain>,
    /// Of a growing filter or a window, each layer's shape and tally.
    #[cfg(feature = "layered")]
    pub layers: Vec<(Shape, u64)>,
}

pub(crate) fn trailer_len(params: &Params) -> usize {
    let lists_layers = params.layers() > 1 || params.kind() != Kind::Fixed;
    TRAILER_LEN + LAYER_LEN * if lists_layers { params.layers() as usize } else { 0 }
}

impl Trailer {
    pub fn new(params: Params, seal: Option<u64>) -> Self {
        Self {
            params,
            seal,
            #[cfg(feature = "foreign")]
            chain: None,
            #[cfg(feature = "layered")]
            layers: Vec::new(),
        }
    }

    /// `bitmap(start, blocks)` gives that many blocks from that byte of the stored form.
    pub fn into_body<E: From<Error>>(
        self,
        mut bitmap: impl FnMut(u64, u64) -> Result<Bitmap, E>,
    ) -> Result<Body, E> {
        #[cfg(feature = "layered")]
        if !self.layers.is_empty() {
            let mut end = 0;
            let layers = self.layers.into_iter().map(|(shape, tally): (Shape, u64)| {
                let start = end;
                end += shape.blocks * crate::scheme::BLOCK_BYTES;
                Ok((shape, tally, bitmap(start, shape.blocks)?))
            });
            return Ok(Body::Layered(
                crate::layered::Stack::assemble::<E>(&self.params, layers)?.into(),
            ));
        }
        let table = Table::new(self.params, bitmap(0, self.params.shape().total_blocks())?);
        #[cfg(feature = "foreign")]
        let table = table.with_chain(self.chain);
        Ok(Body::Single(table))
    }

    pub fn sealed(self, seal: u64) -> Vec<u8> {
        Self { seal: Some(seal), ..self }.encode()
    }

    pub fn encode(&self) -> Vec<u8> {
        let (shape, len) = (self.params.shape(), trailer_len(&self.params));
        let flags = if self.seal.is_some() { SEALED } else { 0 };
        let mut bytes = vec![0; len];
        let mut put = |at: usize, field: &[u8]| bytes[at..at + field.len()].copy_from_slice(field);
        put(0, &[self.params.kind() as u8, NATIVE_SCHEME, flags, shape.rounds as u8]);
        put(4, &shape.shards.to_le_bytes());
        put(8, &shape.blocks.to_le_bytes());
        put(16, &shape.seed.to_le_bytes());
        put(24, &self.params.capacity().to_le_bytes());
        put(32, &self.params.error_rate().to_le_bytes());
        put(40, &self.seal.unwrap_or(0).to_le_bytes());
        #[cfg(feature = "foreign")]
        self.put_foreign(&mut put);
        #[cfg(feature = "layered")]
        self.put_layered(&mut put);
        put(len - FOOTER_LEN, &(len as u32).to_le_bytes());
        put(len - FOOTER_LEN + 4, &FORMAT_VERSION.to_le_bytes());
        put(len - MAGIC.len(), &MAGIC);
        write_check(&mut bytes);
        bytes
    }

    /// Reads the trailer of a stored form of `len` bytes, and checks that `len` fits it.
    pub fn read<E: From<Error>>(
        len: u64,
        read_at: &mut impl FnMut(u64, &mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (trailer, found) = Self::read_alone(len, read_at)?;
        let expected = trailer.params.padded_len();
        if found != expected {
            return Err(Error::from(Damage::Length { found, expected }).into());
        }
        Ok(trailer)
    }

    /// Reads the trailer of `len` bytes, and says how many come before it.
    pub fn read_alone<E: From<Error>>(
        len: u64,
        read_at: &mut impl FnMut(u64, &mut [u8]) -> Result<(), E>,
    ) -> Result<(Self, u64), E> {
        let mut footer = [0; FOOTER_LEN];
        if let Some(start) = len.checked_sub(FOOTER_LEN as u64) {
            read_at(start, &mut footer)?;
        }
        if !footer.ends_with(&MAGIC) {
            let head = &mut [0; 64][..len.min(64) as usize];
            read_at(0, head)?;
            return Err(Error::from(what_it_is_instead(head)).into());
        }
        let trailer_len = u64::from(u32::from_le_bytes(field(&footer, 0)));
        if !(FOOTER_LEN as u64..=len.min(MAX_TRAILER_LEN)).contains(&trailer_len) {
            return Err(Error::from(Damage::TrailerChecksum).into());
        }
        let mut bytes = vec![0; trailer_len as usize];
        read_at(len - trailer_len, &mut bytes)?;
        Ok((Self::decode(&bytes)?, len - trailer_len))
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let u32_at = |at| u32::from_le_bytes(field(bytes, at));
        let u64_at = |at| u64::from_le_bytes(field(bytes, at));
        let check_at = bytes.len() - UNCHECKED_LEN;
        if xxh3(&bytes[..check_at], 0) != u64_at(check_at) {
            return Err(Damage::TrailerChecksum.into());
        }
        let [kind, scheme, flags, rounds] = field(bytes, 0);
        for (name, found, known) in [
            ("format version", u32_at(check_at - 4), FORMAT_VERSION),
            ("flags", flags.into(), (flags & SEALED).into()),
        ] {
            if found != known {
                return Err(Error::Unsupported { name, found });
            }
        }
        if bytes.len() < TRAILER_LEN {
            return Err(Damage::TrailerValues.into());
        }
        let (capacity, error_rate) = (u64_at(24), f64::from_bits(u64_at(32)));
        let trailer = match (kind, scheme) {
            (0, 0) => {
                let (rounds, shards) = (rounds.into(), u32_at(4));
                let shape = Shape { rounds, shards, blocks: u64_at(8), seed: u64_at(16) };
                Params::from_parts(shape, capacity, error_rate)
                    .map(|params| Self::new(params, None))
            }
            #[cfg(feature = "foreign")]
            (0, _) => {
                let scheme = Scheme::from_code(u16::from_le_bytes([scheme, rounds]))?;
                Self::foreign(bytes, scheme, capacity, error_rate)
            }
            #[cfg(feature = "layered")]
            (1 | 2, 0) => Self::layered(bytes, capacity, error_rate),
            (_, 0) => return Err(Error::Unsupported { name: "kind", found: kind.into() }),
            _ => return Err(Error::Unsupported { name: "scheme", found: scheme.into() }),
        };
        let seal = (flags == SEALED).then(|| u64_at(40));
        let trailer = trailer.map(|trailer| Self { seal, ..trailer });
        let trailer = trailer.ok().filter(|trailer| bytes.len() == trailer_len(&trailer.params));
        trailer.ok_or(Damage::TrailerValues.into())
    }
}

#[cfg(any(feature = "foreign", feature = "layered"))]
pub(crate) fn listed_layers(bytes: &[u8]) -> &[[u8; LAYER_LEN]] {
    bytes[LAYERS_AT..bytes.len() - FOOTER_LEN].as_chunks().0
}

pub(crate) fn write_check(bytes: &mut [u8]) {
    let (checked, rest) = bytes.split_at_mut(bytes.len() - UNCHECKED_LEN);
    rest[..8].copy_from_slice(&xxh3(checked, 0).to_le_bytes());
}

pub(crate) fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    core::array::from_fn(|index| bytes[at + index])
}

/// Names the usual things that arrive in place of a filter, from their first bytes.
pub(crate) fn what_it_is_instead(head: &[u8]) -> Damage {
    let text = head.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(head).trim_ascii_start();
    let is_text = text.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    match text {
        _ if head.is_empty() => Damage::Empty,
        [0x1F, 0x8B, 0x08, ..] => Damage::Gzip,
        [b'<', _, ..] if is_text => Damage::Markup,
        // The first few bytes of a cut-off bitmap can pass for text by chance.
        _ if is_text && text.is_ascii() && text.len() >= 8 => Damage::Text,
        _ => Damage::NoFooter,
    }
}
