//! A foreign filter's trailer has its encoding of keys at 3, its number of hashes at 4 and its size
//! in bits at 8. A chain lists each link's bits and hashes.

use alloc::vec::Vec;

use super::Scheme;
use crate::trailer::{LAYER_LEN, LAYERS_AT, Trailer, field, listed_layers};
use crate::{Params, Result};

impl Trailer {
    pub fn put_foreign(&self, put: &mut impl FnMut(usize, &[u8])) {
        let Some(chain) = &self.chain else { return };
        let [scheme, encoding] = self.params.scheme().code().to_le_bytes();
        put(1, &[scheme]);
        put(3, &[encoding]);
        put(4, &self.params.hashes().to_le_bytes());
        put(8, &self.params.bits().to_le_bytes());
        if chain.links().len() > 1 {
            for (at, link) in (LAYERS_AT..).step_by(LAYER_LEN).zip(chain.links()) {
                put(at, &link.bits.to_le_bytes());
                put(at + 8, &link.hashes.to_le_bytes());
            }
        }
    }

    pub fn foreign(bytes: &[u8], scheme: Scheme, capacity: u64, error_rate: f64) -> Result<Self> {
        let size = |bytes: &[u8], bits_at, hashes_at| {
            (u64::from_le_bytes(field(bytes, bits_at)), u32::from_le_bytes(field(bytes, hashes_at)))
        };
        let sizes: Vec<_> = listed_layers(bytes).iter().map(|link| size(link, 0, 8)).collect();
        if scheme == Scheme::RedisBloom && !sizes.is_empty() {
            let (params, chain) = Params::of_links(&sizes, capacity, error_rate)?;
            return Ok(Self { chain: Some(chain), ..Self::new(params, None) });
        }
        let (bits, hashes) = size(bytes, 8, 4);
        Ok(Self::new(
            Params::from_foreign_parts(scheme, bits, hashes, 1, capacity, error_rate)?,
            None,
        ))
    }
}
