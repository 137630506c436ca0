//! Cargo passes the C library's name on to this one, which the loader would then take for it.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libbloomwire_jni.so");
    }
}
