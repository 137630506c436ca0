//! The host's clock and randomness.

use core::time::Duration;

use bloomwire::remote::Environment;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    #[wasm_bindgen(js_namespace = Date, js_name = now)]
    fn wall_now() -> f64;

    #[wasm_bindgen(js_name = performance)]
    type Performance;

    #[wasm_bindgen(static_method_of = Performance, js_class = "performance", getter = timeOrigin)]
    fn time_origin() -> f64;

    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &mut [u8]);
}

pub const JAVASCRIPT: Environment =
    Environment { now: || Duration::from_micros((now() * 1e3) as u64), fill_randomly };

/// For the guard in Redis, whose tokens keep 112 random bits and let a request be all text.
pub const JAVASCRIPT_ASCII: Environment = Environment {
    fill_randomly: |out| {
        fill_randomly(out);
        out.iter_mut().for_each(|byte| *byte &= 0x7F);
    },
    ..JAVASCRIPT
};

/// A window's clock: the wall clock, or steady time since the host started if that was set back.
pub fn since_epoch() -> Duration {
    Duration::from_millis(wall_now().max(Performance::time_origin() + now()) as u64)
}

/// The host charges by the call, and the guard needs a token for each request.
struct Pool {
    bytes: [u8; 2048],
    unused: usize,
}

fn fill_randomly(out: &mut [u8]) {
    static mut POOL: Pool = Pool { bytes: [0; _], unused: 0 };
    let pool = &raw mut POOL;
    // SAFETY: there is one thread, and `getRandomValues` does not call back.
    let pool = unsafe { &mut *pool };
    for byte in out {
        if pool.unused == 0 {
            get_random_values(&mut pool.bytes);
            pool.unused = pool.bytes.len();
        }
        pool.unused -= 1;
        *byte = pool.bytes[pool.unused];
    }
}
