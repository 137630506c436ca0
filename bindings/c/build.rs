//! Names the shared library as it is installed. Cargo cannot, since the core crate has that name.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Cargo would pass `link-arg-cdylib` on to the libraries that are built on this one.
        Ok("linux") => println!("cargo::rustc-link-arg=-Wl,-soname,libbloomwire.so.0"),
        Ok("macos") => {
            println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libbloomwire.dylib");
        }
        _ => {}
    }
}
