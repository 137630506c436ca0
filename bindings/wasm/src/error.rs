//! Core's errors as JavaScript's `BloomwireError`.

use alloc::string::ToString;

use bloomwire::{Error, ErrorKind};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "#error")]
extern "C" {
    #[wasm_bindgen(typescript_type = "Error")]
    pub type BloomwireError;

    #[wasm_bindgen(constructor)]
    fn new(code: &str, message: &str) -> BloomwireError;
}

/// What JavaScript will throw.
pub struct Thrown(pub JsValue);

pub type Result<T> = core::result::Result<T, Thrown>;

impl From<Error> for Thrown {
    #[inline(never)]
    fn from(error: Error) -> Self {
        let mut message = error.to_string();
        if cfg!(not(feature = "full"))
            && matches!(error, Error::Unsupported { name: "kind" | "scheme", .. })
        {
            message +=
                ", or import \"bloomwire/full\": this small build reads only fixed native filters";
        }
        Self::new(code_of(error.kind()), &message)
    }
}

#[cfg(feature = "full")]
impl From<bloomwire::remote::RedisError> for Thrown {
    fn from(error: bloomwire::remote::RedisError) -> Self {
        use bloomwire::remote::RedisErrorKind as Kind;
        let code = match error.kind() {
            Kind::Filter(kind) => code_of(kind),
            Kind::Missing => "RedisMissing",
            Kind::Replaced => "RedisReplaced",
            Kind::Foreign => "RedisForeign",
            Kind::Busy => "RedisBusy",
            Kind::ClaimLost => "ClaimLost",
            Kind::Full => "RedisFull",
            Kind::Replica => "RedisReplica",
            Kind::Denied => "RedisDenied",
            Kind::Failed => "RedisFailed",
        };
        Self::new(code, &error.to_string())
    }
}

fn code_of(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::InvalidArgument => "InvalidArgument",
        ErrorKind::OutOfMemory => "OutOfMemory",
        ErrorKind::Incompatible => "Incompatible",
        ErrorKind::Format => "Format",
        ErrorKind::Unsupported => "Unsupported",
        ErrorKind::ReadOnly => "ReadOnly",
        ErrorKind::Io => "Io",
    }
}

impl Thrown {
    pub fn new(code: &str, message: &str) -> Self {
        Self(BloomwireError::new(code, message).into())
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

/// The error for a bigint that is no key.
#[wasm_bindgen(js_name = integerRangeError)]
pub fn integer_range_error() -> JsValue {
    Thrown::from(Error::IntegerRange).0
}

impl From<JsValue> for Thrown {
    fn from(value: JsValue) -> Self {
        Self(value)
    }
}
