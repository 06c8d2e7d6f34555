//! Rebuilds when a file is added to an embedded folder, which the embedding macro cannot notice.

fn main() {
    println!("cargo::rerun-if-changed=builtin/build.rs");
    // Debug builds read the folders from disk.
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        for folder in ["scenarios", "fixtures/elections", "fixtures/networks", "fixtures/clients/reference"] {
            println!("cargo::rerun-if-changed={folder}");
        }
    }
}
