//! Parameters and statistics as plain structs.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::time::Duration;

use bloomwire::remote::Options;
use bloomwire::{Params, Scheme, Shape};

use crate::pointers::{items, put, required, room};
use crate::status::{Failure, Outcome, bloomwire_status, status};

/// The error rate that other languages use when none is given.
pub const BLOOMWIRE_DEFAULT_ERROR_RATE: f64 = 0.001;
const _: () = assert!(BLOOMWIRE_DEFAULT_ERROR_RATE == Params::DEFAULT_ERROR_RATE);

/// The keys that a growing filter starts with room for when no capacity is given.
pub const BLOOMWIRE_DEFAULT_INITIAL_CAPACITY: u64 = 4096;
const _: () = assert!(BLOOMWIRE_DEFAULT_INITIAL_CAPACITY == Params::DEFAULT_INITIAL_CAPACITY);

/// The most offsets that a key has under any scheme.
pub const BLOOMWIRE_MAX_POSITIONS: usize = 1100;
const _: () = assert!(BLOOMWIRE_MAX_POSITIONS == Params::MAX_HASHES as usize);

/// One of the `BLOOMWIRE_KIND_` numbers.
pub type bloomwire_kind = u8;

/// The filter keeps its size and its keys.
pub const BLOOMWIRE_KIND_FIXED: bloomwire_kind = 0;
/// It adds layers as it fills.
pub const BLOOMWIRE_KIND_GROWING: bloomwire_kind = 1;
/// It forgets keys that were not added lately.
pub const BLOOMWIRE_KIND_WINDOW: bloomwire_kind = 2;

/// A filter's shape and the request it was sized for. Of a fixed native filter, whose `scheme` and
/// `kind` are 0, only the fields before those are read, and two that agree in the first four can
/// be combined. A growing filter's `layers` and `bits` change, and its shape is its first layer's.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bloomwire_params {
    /// Blocks of 512 bits in each shard.
    pub blocks: u64,
    /// Blocks that a key touches. It sets eight bits in each.
    pub rounds: u32,
    /// Parts of the bitmap. All of a key's bits are in one part.
    pub shards: u32,
    /// The seed of the hash.
    pub seed: u64,
    /// How many distinct keys the filter was sized for.
    pub capacity: u64,
    /// The false-positive rate that was asked for at that capacity.
    pub error_rate: f64,
    /// 0 for the native scheme. `bloomwire_params_scheme` describes any other.
    pub scheme: u16,
    /// How many filters lie end to end in the bitmap.
    pub layers: u32,
    /// How many bits a key sets.
    pub hashes: u32,
    /// The length of the bitmap in bits.
    pub bits: u64,
    /// Whether the filter is fixed, grows or forgets.
    pub kind: bloomwire_kind,
    /// How long a window finds a key, in milliseconds, and otherwise 0.
    pub window_ms: u64,
    /// The most distinct keys at which the error rate holds. It is never read.
    pub ceiling: u64,
}

impl From<Params> for bloomwire_params {
    fn from(params: Params) -> Self {
        let Shape { blocks, rounds, shards, seed } = params.shape();
        let (capacity, error_rate) = (params.capacity(), params.error_rate());
        let (scheme, layers) = (params.scheme().code(), params.layers());
        let (hashes, bits) = (params.hashes(), params.bits());
        let (kind, ceiling) = (params.kind() as u8, params.ceiling());
        let window_ms = params.window_length().unwrap_or_default().as_millis() as u64;
        Self {
            blocks,
            rounds,
            shards,
            seed,
            capacity,
            error_rate,
            scheme,
            layers,
            hashes,
            bits,
            kind,
            window_ms,
            ceiling,
        }
    }
}

pub(crate) fn validated(params: Option<&bloomwire_params>) -> Outcome<Params> {
    let params = *required(params, "params")?;
    let bloomwire_params { blocks, rounds, shards, seed, capacity, error_rate, .. } = params;
    let bloomwire_params { bits, hashes, layers, .. } = params;
    let shape = Shape { blocks, rounds, shards, seed };
    Ok(match (Scheme::from_code(params.scheme)?, params.kind) {
        (Scheme::Native, BLOOMWIRE_KIND_FIXED) => Params::from_parts(shape, capacity, error_rate)?,
        (Scheme::Native, kind @ (BLOOMWIRE_KIND_GROWING | BLOOMWIRE_KIND_WINDOW)) => {
            let window =
                (kind == BLOOMWIRE_KIND_WINDOW).then(|| Duration::from_millis(params.window_ms));
            Params::from_layered_parts(window, shape, layers, bits, capacity, error_rate)?
        }
        (scheme, BLOOMWIRE_KIND_FIXED) => {
            Params::from_foreign_parts(scheme, bits, hashes, layers, capacity, error_rate)?
        }
        (_, kind) => {
            return Err(Failure::invalid(format_args!("{kind} is not a kind of this scheme")));
        }
    })
}

/// The lengths of a filter in bytes.
#[repr(C)]
pub struct bloomwire_sizes {
    /// Of the raw bitmap.
    pub bitmap: u64,
    /// Of the stored form: the bitmap and its trailer.
    pub stored: u64,
    /// Of Guava's form, or 0 if the scheme is not Guava's.
    pub guava: u64,
}

/// How full a filter is. Every number is finite, even with every bit set.
#[repr(C)]
pub struct bloomwire_stats {
    /// About how many distinct keys were added.
    pub estimated_count: u64,
    /// The share of bits that are set, from 0 to 1.
    pub fill_ratio: f64,
    /// The chance that a key that was never added is found now.
    pub current_error_rate: f64,
    /// Whether it holds clearly more keys than it was sized for.
    pub over_capacity: bool,
}

impl From<bloomwire::Stats> for bloomwire_stats {
    fn from(stats: bloomwire::Stats) -> Self {
        let bloomwire::Stats {
            estimated_count, fill_ratio, current_error_rate, over_capacity, ..
        } = stats;
        Self { estimated_count, fill_ratio, current_error_rate, over_capacity }
    }
}

/// Sizes a filter for `capacity` distinct keys at `error_rate`, without allocating it. The usual
/// `seed` is 0, and 0 `shards` takes the fewest that each fit in a Redis value.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_params_plan(
    capacity: u64,
    error_rate: f64,
    seed: u64,
    shards: u32,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    let shards = (shards > 0).then_some(shards);
    status(|| put(out, || Ok(Params::plan(capacity, error_rate, shards)?.with_seed(seed).into())))
}

/// Sizes a filter that starts with room for `capacity` keys, or with 0 for the default, and adds
/// layers as it fills. Its total false-positive rate stays under `error_rate` up to its `ceiling`.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_params_growing(
    capacity: u64,
    error_rate: f64,
    seed: u64,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    let capacity = if capacity > 0 { capacity } else { Params::DEFAULT_INITIAL_CAPACITY };
    status(|| put(out, || Ok(Params::growing(capacity, error_rate)?.with_seed(seed).into())))
}

/// Sizes a filter that finds a key for `seconds` after its last add, and forgets it within 1.25
/// times that. `capacity` is the most distinct keys that are added in that time.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_params_window(
    capacity: u64,
    error_rate: f64,
    seconds: f64,
    seed: u64,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    let window = Options::seconds(seconds);
    status(|| put(out, || Ok(Params::window(capacity, error_rate, window)?.with_seed(seed).into())))
}

/// The lengths of a filter with these parameters. Fails if they are not valid.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_params_sizes(
    params: Option<&bloomwire_params>,
    out: Option<&mut MaybeUninit<bloomwire_sizes>>,
) -> bloomwire_status {
    let sizes = |params: Params| bloomwire_sizes {
        bitmap: params.bitmap_len(),
        stored: params.stored_len(),
        guava: params.guava_len().unwrap_or(0),
    };
    status(|| put(out, || validated(params).map(sizes)))
}

/// Writes the key's `params->hashes` SETBIT offsets to `out`, which has room for `out_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_params_positions(
    params: Option<&bloomwire_params>,
    key: *const c_void,
    key_size: usize,
    out: *mut u64,
    out_count: usize,
) -> bloomwire_status {
    status(|| {
        // SAFETY: the header's rule for a pointer with a size.
        let (key, out) =
            unsafe { (items(key.cast::<u8>(), key_size, "key")?, room(out, out_count, "out")?) };
        let positions = validated(params)?.try_positions(key)?;
        if positions.len() > out_count {
            let needed = positions.len();
            return Err(Failure::invalid(format_args!(
                "`out` has room for {out_count} offsets but needs {needed}"
            )));
        }
        out.iter_mut().zip(positions).for_each(|(slot, position)| _ = slot.write(position));
        Ok(())
    })
}
