//! The filters of Redisson, Guava, the Spring recipe and RedisBloom.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::str::FromStr;

use bloomwire::remote::{Operation, Owner, RemoteFilter};
use bloomwire::{BloomFilter, Codec, Funnel, Key, KeyType, Params, SharedFilter};

use crate::filter::{bloomwire_filter, create};
use crate::keys::{Visit, bloomwire_keys, visit};
use crate::operation::{bloomwire_operation, start};
use crate::params::{bloomwire_params, validated};
use crate::pointers::{c_string, items, put};
use crate::redis::unless_zero;
use crate::status::{Outcome, bloomwire_status, status};
use crate::storage::export;

/// The names of a filter's scheme. Each ends in NUL, and is empty if it does not apply.
#[repr(C)]
pub struct bloomwire_scheme {
    /// "native", "redisson", "guava", "guava32", "spring_recipe" or "redisbloom".
    pub name: [c_char; 16],
    /// Redisson's: "kryo5", "marshalling", "fst", "json", "string", "json3" or "json_bmp".
    pub codec: [c_char; 16],
    /// Redisson's: "string", "long" or "int".
    pub key_type: [c_char; 16],
    /// Guava's and the Spring recipe's: "utf8", "utf16", "long", "int", "bytes" or "utf8_twice".
    pub funnel: [c_char; 16],
    /// Whether keys are Java strings. A lone surrogate is then passed as its own three bytes
    /// (WTF-8), and not as U+FFFD.
    pub keeps_surrogates: bool,
}

/// One reply of `BF.SCANDUMP`.
#[repr(C)]
pub struct bloomwire_chunk {
    /// The reply's iterator.
    pub iterator: u64,
    /// The reply's data.
    pub data: *const c_void,
    /// Its length in bytes.
    pub size: usize,
}

/// `text` must follow the header's rule for a string.
unsafe fn choice<T: FromStr<Err = bloomwire::Error>>(
    text: *const c_char,
    name: &str,
) -> Outcome<T> {
    // SAFETY: the caller's promise.
    Ok(String::from_utf8_lossy(unsafe { c_string(text, name)? }).parse()?)
}

/// As `choice`, where null is none.
unsafe fn optional<T: FromStr<Err = bloomwire::Error>>(text: *const c_char) -> Outcome<Option<T>> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { choice(text, "") }).transpose()
}

/// Names the scheme of these parameters.
#[unsafe(no_mangle)]
pub extern "C" fn bloomwire_params_scheme(
    params: Option<&bloomwire_params>,
    out: Option<&mut MaybeUninit<bloomwire_scheme>>,
) -> bloomwire_status {
    let text = |name: Option<&str>| {
        let bytes = name.unwrap_or_default().as_bytes();
        std::array::from_fn(|at| bytes.get(at).map_or(0, |&byte| byte as c_char))
    };
    let names = |scheme: bloomwire::Scheme| bloomwire_scheme {
        name: text(Some(scheme.name())),
        codec: text(scheme.codec().map(Codec::name)),
        key_type: text(scheme.key_type().map(KeyType::name)),
        funnel: text(scheme.funnel().map(Funnel::name)),
        keeps_surrogates: scheme.keeps_surrogates(),
    };
    status(|| put(out, || Ok(names(validated(params)?.scheme()))))
}

/// Sizes a filter as Redisson's `tryInit` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_params_redisson(
    capacity: u64,
    error_rate: f64,
    codec: *const c_char,
    key_type: *const c_char,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    status(|| {
        // SAFETY: the header's rule for a string.
        let (codec, key_type) = unsafe { (choice(codec, "codec")?, choice(key_type, "key_type")?) };
        put(out, || Ok(Params::redisson(capacity, error_rate, codec, key_type)?.into()))
    })
}

/// Sizes a filter as Guava's `BloomFilter.create` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_params_guava(
    capacity: u64,
    error_rate: f64,
    funnel: *const c_char,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    status(|| {
        // SAFETY: the header's rule for a string.
        let funnel = unsafe { choice(funnel, "funnel")? };
        put(out, || Ok(Params::guava(capacity, error_rate, funnel)?.into()))
    })
}

/// Sizes a filter as the Spring recipe's `BloomFilterHelper` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_params_spring_recipe(
    capacity: u64,
    error_rate: f64,
    funnel: *const c_char,
    out: Option<&mut MaybeUninit<bloomwire_params>>,
) -> bloomwire_status {
    status(|| {
        // SAFETY: the header's rule for a string.
        let funnel = unsafe { choice(funnel, "funnel")? };
        put(out, || Ok(Params::spring_recipe(capacity, error_rate, funnel)?.into()))
    })
}

/// Makes a filter from what Guava's `writeTo` wrote. A wrong `funnel` misses every key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_from_guava(
    data: *const c_void,
    size: usize,
    funnel: *const c_char,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || {
        // SAFETY: the header's rules for pointers.
        let (data, funnel) =
            unsafe { (items(data.cast(), size, "data")?, choice(funnel, "funnel")?) };
        Ok(BloomFilter::from_guava(data, funnel)?.into_shared())
    })
}

/// Writes what Guava's `readFrom` reads to `out`, whose size must be the `guava` of
/// `bloomwire_params_sizes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_to_guava(
    filter: Option<&bloomwire_filter>,
    out: *mut c_void,
    out_size: usize,
) -> bloomwire_status {
    // SAFETY: the header's rule for a pointer with a size.
    unsafe { export(filter, out, out_size, SharedFilter::to_guava_into) }
}

/// Makes a filter from the replies of `BF.SCANDUMP`, in order, with or without the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_filter_from_redisbloom(
    chunks: *const bloomwire_chunk,
    count: usize,
    out: Option<&mut MaybeUninit<*mut bloomwire_filter>>,
) -> bloomwire_status {
    create(out, || {
        // SAFETY: the header's rule for a pointer with a size, for the list and for each chunk.
        let chunks: Outcome<Vec<(u64, &[u8])>> = unsafe {
            let view = |chunk: &bloomwire_chunk| {
                Ok((chunk.iterator, items(chunk.data.cast(), chunk.size, "data")?))
            };
            items(chunks, count, "chunks")?.iter().map(view).collect()
        };
        Ok(BloomFilter::from_redisbloom(&chunks?)?.into_shared())
    })
}

struct Open<'a>(&'a [u8], Owner, bool);

impl Visit for Open<'_> {
    type Output = Operation<'static, RemoteFilter>;

    fn visit(self, members: impl Iterator<Item: Key> + Send) -> Outcome<Self::Output> {
        Ok(RemoteFilter::open_foreign(self.0, self.1, members, self.2))
    }
}

impl Open<'_> {
    /// `members` must follow the header's rules for a batch.
    unsafe fn with(self, members: Option<&bloomwire_keys>) -> Outcome<<Self as Visit>::Output> {
        // SAFETY: the caller's promise.
        if members.is_some() { unsafe { visit(members, self) } } else { self.visit([0; 0].iter()) }
    }
}

/// Opens Redisson's filter called `name`. A null `codec` or `key_type` is worked out from
/// `known_members`, keys that were added, which may otherwise be null. A filter with no bitmap is
/// either new or evicted, and opens only with `allow_empty`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_open_redisson(
    name: *const c_void,
    name_size: usize,
    codec: *const c_char,
    key_type: *const c_char,
    known_members: Option<&bloomwire_keys>,
    allow_empty: bool,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    // SAFETY: the header's rules for pointers and for a batch.
    start(out, || unsafe {
        let owner = Owner::Redisson { codec: optional(codec)?, key_type: optional(key_type)? };
        Open(items(name.cast(), name_size, "name")?, owner, allow_empty).with(known_members)
    })
}

/// Opens a bitmap of the Spring recipe, whose helper has this `capacity` and `error_rate`. The
/// other arguments are as for `bloomwire_redis_open_redisson`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_open_spring_recipe(
    name: *const c_void,
    name_size: usize,
    capacity: u64,
    error_rate: f64,
    funnel: *const c_char,
    known_members: Option<&bloomwire_keys>,
    allow_empty: bool,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    // SAFETY: the header's rules for pointers and for a batch.
    start(out, || unsafe {
        let owner = Owner::SpringRecipe { capacity, error_rate, funnel: optional(funnel)? };
        Open(items(name.cast(), name_size, "name")?, owner, allow_empty).with(known_members)
    })
}

/// Redisson's `tryInit` for the `params` of `bloomwire_params_redisson`, which also allocates the
/// bitmap. It expires after `ttl` seconds, or with 0 never. A filter that is there already is
/// opened, whatever its size, and needs `allow_empty` if it has no bitmap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bloomwire_redis_create_redisson(
    name: *const c_void,
    name_size: usize,
    params: Option<&bloomwire_params>,
    ttl: f64,
    allow_empty: bool,
    out: Option<&mut MaybeUninit<*mut bloomwire_operation>>,
) -> bloomwire_status {
    start(out, || {
        // SAFETY: the header's rule for a pointer with a size.
        let name = unsafe { items(name.cast(), name_size, "name")? };
        Ok(RemoteFilter::create_redisson(name, validated(params)?, unless_zero(ttl), allow_empty))
    })
}
