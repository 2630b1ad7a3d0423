//! Names the shared library, so that a program records the name and not the path that it was linked by.

fn main() {
    // Programs that were built against a release still link, so the name has no number.
    if matches!(std::env::var("CARGO_CFG_TARGET_OS").as_deref(), Ok("linux" | "freebsd")) {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libtierwise_c.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
