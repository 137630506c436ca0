//! The native methods of `io.bloomwire.Native`, each a thin layer over the C interface.
//!
//! That class is private to its package, which keeps these rules: no array is null, a filter
//! stays alive until the call returns, and an address holds as many items as its length says.
//! A failed call throws, so no status can be taken for an answer.

/// Defines static native methods. A body runs only when the JVM calls it under the rules above.
macro_rules! natives {
    ($(fn $name:ident($env:ident $(, $arg:ident: $type:ty)*) -> $output:ty $body:block)*) => {$(
        #[unsafe(export_name = concat!("Java_io_bloomwire_Native_", stringify!($name)))]
        #[allow(non_snake_case, reason = "named as in Java")]
        unsafe extern "system" fn $name(
            $env: $crate::env::Env,
            _class: jni_sys::jclass,
            $($arg: $type),*
        ) -> $output {
            let call = || -> $crate::env::Outcome<$output> { $body };
            call().unwrap_or_default()
        }
    )*};
}

mod env;
mod filter;
mod foreign;
mod gathered;
mod guard;
mod keys;
mod params;
mod redis;
mod text;
