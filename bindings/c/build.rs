//! Names the shared library as it is installed. Cargo cannot, since the core crate has that name.

fn main() {
    let name = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => "-soname,libbloomwire.so.0",
        Ok("macos") => "-install_name,@rpath/libbloomwire.dylib",
        _ => return,
    };
    // Cargo would pass `link-arg-cdylib` on to the libraries that are built on this one.
    println!("cargo::rustc-link-arg=-Wl,{name}");
}
