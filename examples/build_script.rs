//! A `build.rs` that optimizes every module in `shaders/` into `OUT_DIR`, and fails the build on an invalid one.
//!
//! It needs `spvlab = { version = "0.1", default-features = false }` under `[build-dependencies]`. The crate
//! then embeds a result with `include_bytes!(concat!(env!("OUT_DIR"), "/shader.spv"))`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use spvlab::{Level, OptimizeOptions};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let options = OptimizeOptions::new(Level::Speed).target_env("vulkan1.3".parse()?);
    for entry in fs::read_dir("shaders")? {
        let entry = entry?;
        let module = fs::read(entry.path())?;
        match spvlab::optimize(&module, &options) {
            Ok(optimized) => {
                let bytes: Vec<u8> = optimized.binary.iter().flat_map(|word| word.to_le_bytes()).collect();
                fs::write(out_dir.join(entry.file_name()).with_extension("spv"), bytes)?;
            }
            Err(error) => {
                let shown = spvlab::render(&module, &entry.path().to_string_lossy(), &error.diagnostics);
                shown.lines().for_each(|line| println!("cargo::error={line}"));
            }
        }
    }
    Ok(())
}
