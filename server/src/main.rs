//! yourcall: one local page to answer, steer and guard coding agents.

#![recursion_limit = "256"]

mod browser;
mod command;
mod config;
mod delivery;
mod election;
mod escort;
mod home;
mod hook;
mod hub;
mod link;
mod mcp;
mod process;
mod render;
mod rules;
mod store;
mod web;
mod wrap;

use std::process::ExitCode;

fn main() -> ExitCode {
    command::run().unwrap_or_else(|error| {
        // As under `| head`.
        if error
            .downcast_ref::<std::io::Error>()
            .is_none_or(|error| error.kind() != std::io::ErrorKind::BrokenPipe)
        {
            process::tell(format_args!("{error:#}"));
        }
        ExitCode::FAILURE
    })
}
