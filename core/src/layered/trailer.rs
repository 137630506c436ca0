//! A layered filter's trailer has its window in milliseconds at 8, and lists each layer's blocks,
//! rounds and tally.

use alloc::vec::Vec;
use core::time::Duration;

use crate::scheme::BLOCK_BITS;
use crate::trailer::{LAYER_LEN, LAYERS_AT, Trailer, field, listed_layers};
use crate::{Damage, Kind, Params, Result, Shape};

impl Trailer {
    /// `params` must be those of an empty filter.
    #[cfg(feature = "remote")]
    pub fn of_empty_layers(params: Params) -> Self {
        let layers = alloc::vec![(params.shape(), 0); params.layers() as usize];
        Self { layers, ..Self::new(params, None) }
    }

    pub fn put_layered(&self, put: &mut impl FnMut(usize, &[u8])) {
        let Some(layering) = self.params.layering() else { return };
        put(3, &[0; 5]);
        put(8, &layering.window_ms.to_le_bytes());
        for (at, (shape, tally)) in (LAYERS_AT..).step_by(LAYER_LEN).zip(&self.layers) {
            put(at, &(shape.blocks as u32).to_le_bytes());
            put(at + 4, &shape.rounds.to_le_bytes());
            put(at + 8, &tally.to_le_bytes());
        }
    }

    pub fn layered(bytes: &[u8], capacity: u64, error_rate: f64) -> Result<Self> {
        let [window_ms, seed] = [8, 16].map(|at| u64::from_le_bytes(field(bytes, at)));
        let layer = |entry: &[u8; LAYER_LEN]| {
            let [blocks, rounds] = [0, 4].map(|at| u32::from_le_bytes(field(entry, at)));
            let shape = Shape { blocks: blocks.into(), rounds, shards: 1, seed };
            shape.validate().map(|()| (shape, u64::from_le_bytes(field(entry, 8))))
        };
        let layers = listed_layers(bytes).iter().map(layer).collect::<Result<Vec<_>>>()?;
        let first = layers.first().ok_or(Damage::TrailerValues)?.0;
        let window = (bytes[0] == Kind::Window as u8).then(|| Duration::from_millis(window_ms));
        if window.is_some() && layers.iter().any(|(shape, _)| *shape != first) {
            return Err(Damage::TrailerValues.into());
        }
        let (count, bits) =
            (layers.len() as u32, layers.iter().map(|(shape, _)| shape.blocks * BLOCK_BITS));
        let params =
            Params::from_layered_parts(window, first, count, bits.sum(), capacity, error_rate)?;
        Ok(Self { layers, ..Self::new(params, None) })
    }
}
