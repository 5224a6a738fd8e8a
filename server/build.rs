//! Gathers the page's assets for embedding. A release build also compiles the WASM
//! here, so that `cargo install` alone gives a whole binary.

use anyhow::{Result, ensure};
use flate2::{Compression, write::GzEncoder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io::Write, process::Command};

const WASM: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let sheets =
        ["base", "layout", "room", "prose"].map(|name| fs::read(format!("../style/{name}.css")));
    let mut assets =
        vec![("yourcall.css", sheets.into_iter().collect::<Result<Vec<_>, _>>()?.concat())];
    for name in ["start.js", "icon.svg", "icon-unseen.svg"] {
        assets.push((name, fs::read(Path::new("../public").join(name))?));
    }
    println!("cargo::rerun-if-changed=../style\ncargo::rerun-if-changed=../public");
    if env::var("PROFILE")? == "release" {
        println!(
            "cargo::rerun-if-changed=../app\ncargo::rerun-if-changed=../frontend\ncargo::rerun-if-changed=../Cargo.lock"
        );
        assets.extend(compile_page(&out)?);
        // At a fixed address the loader has no pointers to adjust, which was a fifth of a hook's time.
        if env::var("TARGET")?.ends_with("-linux-gnu") {
            println!("cargo::rustc-link-arg-bins=-no-pie");
        }
    }

    let (mut table, mut hasher) = (String::new(), DefaultHasher::new());
    for (name, bytes) in &assets {
        bytes.hash(&mut hasher);
        let mut packed = GzEncoder::new(Vec::new(), Compression::best());
        packed.write_all(bytes)?;
        let (plain_file, packed_file) = (out.join(name), out.join(format!("{name}.gz")));
        fs::write(&plain_file, bytes)?;
        fs::write(&packed_file, packed.finish()?)?;
        table += &format!(
            "({name:?}, include_bytes!({plain_file:?}), include_bytes!({packed_file:?})),"
        );
    }
    println!("cargo::rustc-env=ASSETS_DIGEST={:016x}", hasher.finish());
    Ok(fs::write(out.join("assets.rs"), format!("&[{table}]"))?)
}

fn compile_page(out: &Path) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let library = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", WASM])
        .output()?
        .stdout;
    if !Path::new(String::from_utf8(library)?.trim()).exists() {
        println!(
            "cargo::warning=No {WASM} target, so the page will be plain forms that do not update by themselves. Run `rustup target add {WASM}` and build again."
        );
        // A file that is never there, so that the next build looks again.
        println!("cargo::rerun-if-changed={WASM}");
        return Ok(Vec::new());
    }
    // The outer build holds the lock on its own target folder. This one is inside it, and outlives one build of this crate.
    let target = out.ancestors().nth(4).unwrap_or(out).join("embedded");
    let status = Command::new(env::var("CARGO")?)
        .args([
            "build",
            "--locked",
            "-p",
            "frontend",
            "--profile",
            "wasm-release",
            "--target",
            WASM,
            "--target-dir",
        ])
        .arg(&target)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the page's WASM did not build");
    let bound = out.join("bound");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(target.join(WASM).join("wasm-release/frontend.wasm"))
        .out_name("yourcall")
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(&bound)?;
    Ok(vec![
        ("yourcall.js", fs::read(bound.join("yourcall.js"))?),
        ("yourcall.wasm", fs::read(bound.join("yourcall_bg.wasm"))?),
    ])
}
