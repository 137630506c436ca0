//! Parameters, which cross as thirteen longs in the order of the C struct.

use bloomwire::Scheme;
use bloomwire_c::*;

use crate::env::{Array, Env, Outcome};

pub fn from_java(env: Env, fields: &Array<u64>) -> Outcome<bloomwire_params> {
    let fields = env.read(fields, 0, 13)?;
    Ok(bloomwire_params {
        blocks: fields[0],
        rounds: fields[1] as u32,
        shards: fields[2] as u32,
        seed: fields[3],
        capacity: fields[4],
        error_rate: f64::from_bits(fields[5]),
        scheme: fields[6] as u16,
        layers: fields[7] as u32,
        hashes: fields[8] as u32,
        bits: fields[9],
        kind: fields[10] as u8,
        window_ms: fields[11],
        ceiling: fields[12],
    })
}

pub fn to_java(env: Env, params: bloomwire_params) -> Outcome<Array<u64>> {
    let bloomwire_params { blocks, rounds, shards, seed, capacity, error_rate, .. } = params;
    let bloomwire_params { scheme, layers, hashes, bits, kind, window_ms, ceiling, .. } = params;
    let shape = [blocks, rounds.into(), shards.into(), seed, capacity, error_rate.to_bits()];
    let layout = [scheme.into(), layers.into(), hashes.into(), bits];
    env.array(&[&shape[..], &layout, &[kind.into(), window_ms, ceiling]].concat())
}

pub fn keeps_surrogates(params: &bloomwire_params) -> bool {
    Scheme::from_code(params.scheme).is_ok_and(Scheme::keeps_surrogates)
}

natives! {
    fn plan(env, capacity: u64, rate: f64, shards: u32) -> Array<u64> {
        to_java(env, env.output(|out| bloomwire_params_plan(capacity, rate, 0, shards, out))?)
    }

    fn planGrowing(env, capacity: u64, rate: f64) -> Array<u64> {
        to_java(env, env.output(|out| bloomwire_params_growing(capacity, rate, 0, out))?)
    }

    fn planWindow(env, capacity: u64, rate: f64, seconds: f64) -> Array<u64> {
        to_java(env, env.output(|out| bloomwire_params_window(capacity, rate, seconds, 0, out))?)
    }

    fn sizes(env, fields: Array<u64>) -> Array<u64> {
        let params = from_java(env, &fields)?;
        let sizes = env.output(|out| bloomwire_params_sizes(Some(&params), out))?;
        env.array(&[sizes.bitmap, sizes.stored, sizes.guava, keeps_surrogates(&params).into()])
    }

    fn positions(env, fields: Array<u64>, key: Array<u8>) -> Array<u64> {
        let (params, key) = (from_java(env, &fields)?, env.read_all(&key)?);
        let mut offsets = [0; BLOOMWIRE_MAX_POSITIONS];
        let (data, out) = (key.as_ptr().cast(), offsets.as_mut_ptr());
        // SAFETY: each pointer comes with its own length.
        env.check(unsafe {
            bloomwire_params_positions(Some(&params), data, key.len(), out, offsets.len())
        })?;
        env.array(&offsets[..params.hashes as usize])
    }
}
