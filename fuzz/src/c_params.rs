//! The C calls that make and read parameters.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use bloomwire_c::*;

use crate::c::{Call, Host, Judge};
use crate::c_arguments::Arguments;

pub const CODECS: &[&str] = &["kryo5", "marshalling", "fst", "json", "string", "json3", "json_bmp"];
pub const KEY_TYPES: &[&str] = &["string", "long", "int"];
pub const FUNNELS: &[&str] = &["utf8", "utf16", "long", "int", "bytes", "utf8_twice"];
pub const CAPACITY: u64 = 20;
pub const ERROR_RATE: f64 = 0.01;

const ONE_BLOCK: bloomwire_params = bloomwire_params {
    blocks: 1,
    rounds: 1,
    shards: 1,
    seed: 0,
    capacity: CAPACITY,
    error_rate: ERROR_RATE,
    scheme: 0,
    layers: 1,
    hashes: 8,
    bits: 512,
    kind: BLOOMWIRE_KIND_FIXED,
    window_ms: 0,
    ceiling: CAPACITY,
};

pub const CALLS: &[Call] = &[
    ("plan", |host, arguments| {
        let (seed, shards) = (arguments.number(0), arguments.number(0) as u32);
        plan(host, arguments, |keys, rate, out| {
            bloomwire_params_plan(keys, rate, seed, shards, out)
        });
    }),
    ("growing", |host, arguments| {
        let seed = arguments.number(0);
        plan(host, arguments, |keys, rate, out| bloomwire_params_growing(keys, rate, seed, out));
    }),
    ("window", |host, arguments| {
        let (seconds, seed) = (arguments.real(3600.0), arguments.number(0));
        plan(host, arguments, |keys, rate, out| {
            bloomwire_params_window(keys, rate, seconds, seed, out)
        });
    }),
    ("redisson", |host, arguments| {
        let names = (arguments.choice(CODECS), arguments.choice(KEY_TYPES));
        let (codec, key_type) = (names.0.start(), names.1.start());
        // SAFETY: each is a string or null.
        plan(host, arguments, |keys, rate, out| unsafe {
            bloomwire_params_redisson(keys, rate, codec, key_type, out)
        });
    }),
    ("guava", |host, arguments| {
        let funnel = arguments.choice(FUNNELS);
        // SAFETY: it is a string or null.
        plan(host, arguments, |keys, rate, out| unsafe {
            bloomwire_params_guava(keys, rate, funnel.start(), out)
        });
    }),
    ("spring_recipe", |host, arguments| {
        let funnel = arguments.choice(FUNNELS);
        // SAFETY: it is a string or null.
        plan(host, arguments, |keys, rate, out| unsafe {
            bloomwire_params_spring_recipe(keys, rate, funnel.start(), out)
        });
    }),
    ("describe", |host, arguments| {
        let (params, is_null) = (read(host, arguments), arguments.is_null());
        let sizes = host.judge.output(is_null, |out| bloomwire_params_sizes(params.as_ref(), out));
        assert!(sizes.is_none_or(|sizes| sizes.bitmap < sizes.stored));
        let scheme =
            host.judge.output(is_null, |out| bloomwire_params_scheme(params.as_ref(), out));
        for bloomwire_scheme { name, codec, key_type, funnel, .. } in scheme.iter() {
            assert!([name, codec, key_type, funnel].iter().all(|text| text.contains(&0)));
        }
    }),
    ("positions", |host, arguments| {
        let (params, key) = (read(host, arguments), arguments.buffer(b"1"));
        let (is_null, count) = arguments.room(BLOOMWIRE_MAX_POSITIONS);
        // SAFETY: each pointer is null, or as long as its size.
        host.judge.outputs(is_null, count, |out| unsafe {
            bloomwire_params_positions(params.as_ref(), key.start(), key.size(), out, count)
        });
    }),
    ("settings", |_, arguments| {
        bloomwire_set_max_threads(arguments.number(0) as usize);
        assert!(bloomwire_max_threads() > 0);
        // SAFETY: the version is a static string.
        let version = unsafe { CStr::from_ptr(bloomwire_version()) };
        assert_eq!(version.to_str(), Ok(env!("CARGO_PKG_VERSION")));
    }),
];

fn plan(
    host: &mut Host,
    arguments: &mut Arguments,
    call: impl FnOnce(u64, f64, Option<&mut MaybeUninit<bloomwire_params>>) -> bloomwire_status,
) {
    let (capacity, error_rate) = (arguments.number(CAPACITY), arguments.real(ERROR_RATE));
    let params = host.judge.output(arguments.is_null(), |out| call(capacity, error_rate, out));
    assert!(params.is_none_or(|params| sizes(&params).is_some()), "its own parameters are refused");
    host.params = params.or(host.params);
}

/// The host's last parameters with any fields changed, or null.
pub fn read(host: &Host, arguments: &mut Arguments) -> Option<bloomwire_params> {
    let mut params = host.params.unwrap_or(ONE_BLOCK);
    loop {
        match arguments.byte() % 16 {
            1 => params.blocks = arguments.number(2),
            2 => params.rounds = arguments.number(2) as u32,
            3 => params.shards = arguments.number(2) as u32,
            4 => params.seed = arguments.number(1),
            5 => params.capacity = arguments.number(1),
            6 => params.error_rate = arguments.real(0.5),
            7 => params.scheme = u16::from_le_bytes(arguments.array()),
            8 => params.layers = arguments.number(2) as u32,
            9 => params.hashes = arguments.number(1) as u32,
            10 => params.bits = arguments.number(1024),
            11 => params.kind = arguments.byte(),
            12 => params.window_ms = arguments.number(1000),
            13 => params.ceiling = arguments.number(1),
            14 => return None,
            _ => return Some(params),
        }
    }
}

pub fn sizes(params: &bloomwire_params) -> Option<bloomwire_sizes> {
    Judge::default().output(false, |out| bloomwire_params_sizes(Some(params), out))
}

/// Whether a filter would be made, and take more memory or requests than a search can afford.
pub fn is_large(params: &bloomwire_params) -> bool {
    let is_layered = params.kind != BLOOMWIRE_KIND_FIXED;
    sizes(params).is_some_and(|sizes| {
        sizes.stored > 1 << 16 || params.shards > 16 || (is_layered && params.capacity > 4096)
    })
}

/// Whether a request is for a large filter, and would not be refused.
pub fn asks_for_much(capacity: u64, error_rate: f64) -> bool {
    let plan = |out: Option<&mut _>| bloomwire_params_plan(capacity, error_rate, 0, 0, out);
    capacity > 1000 && Judge::default().output(false, plan).is_some()
}
