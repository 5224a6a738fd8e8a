//! Asks y/n in the terminal before a tool runs: `cargo run -p yourcall-hooks --example approve`.

use serde_json::json;
use yourcall_hooks::gate::{Error, Gate, Tool};

fn main() -> Result<(), Error> {
    let schema = json!({ "type": "object", "properties": { "name": { "type": "string" } }, "required": ["name"] });
    let greet = Tool::new("greet", schema, |arguments| async move {
        Ok(json!({ "greeted": arguments["name"] }))
    })?;
    let gate = Gate::new(|name, arguments| async move {
        println!("Run {name} with {arguments}? [y/n]");
        std::io::stdin()
            .lines()
            .next()
            .is_some_and(|line| line.is_ok_and(|line| line.trim().eq_ignore_ascii_case("y")))
    })
    .tool(greet.require_approval(true));

    match futures::executor::block_on(gate.call("greet", json!({ "name": "world" }))) {
        Ok(output) => println!("{}", output.value),
        Err(refusal) => println!("{refusal}"),
    }
    Ok(())
}
