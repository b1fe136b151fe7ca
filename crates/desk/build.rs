//! Makes a release build notice new pages. A debug build reads them from disk, so that editing the
//! manual rebuilds nothing.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rerun-if-changed=agent");
        println!("cargo::rerun-if-changed=../../docs");
    }
}
