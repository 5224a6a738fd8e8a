//! Turns the built-in rules into JSON without their examples. Every hook reads them, and TOML takes several times as long.

use std::{env, error::Error, fs, path::Path};

const RULES: &str = "src/policy/rules.toml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RULES}");
    let mut file: serde_json::Value = toml::from_str(&fs::read_to_string(RULES)?)?;
    let mut rules = file["rule"].take();
    for rule in rules.as_array_mut().into_iter().flatten().filter_map(|rule| rule.as_object_mut()) {
        rule.retain(|key, _| !["match", "not_match"].contains(&key.as_str()));
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.json"), rules.to_string())?)
}
