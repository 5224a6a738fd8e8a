//! Registering yourcall with hosts. A host's files are described as lists of
//! [`Edit`]s, which are applied or undone without disturbing anything else in them.

mod file;
mod hosts;
mod json;
mod toml;

pub use file::{Change, Error, save};
pub use hosts::{Target, cursor_hooks};

use serde_json::Value;
use std::path::PathBuf;

/// How a host is to start yourcall.
#[derive(Clone, Debug)]
pub struct Launch {
    pub program: String,
    /// Names a home that was moved, since some hosts hide variables.
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub path: PathBuf,
    /// What the edits add, in a few words.
    pub what: &'static str,
    edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
enum Edit {
    /// Ours, whole. Fields that the person added to it are kept.
    Entry(&'static [&'static str], Value),
    /// A setting that is added if absent, and removed if it still has our value.
    Default(&'static [&'static str], Value),
    /// A field that the file needs, with or without us.
    Required(&'static str, Value),
    /// One item of a list.
    Item(&'static [&'static str], &'static str),
    /// Our entries under one event of `hooks`.
    Hooks(&'static str, Vec<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Add,
    /// Like `Add`, and removes gl-mcp-feedback's hooks.
    Replace,
    Remove,
}

impl Launch {
    /// A shell line that gives the host a harmless reply if the binary is gone.
    pub fn hook(&self, arguments: &str, when_gone: &str) -> String {
        let words = std::iter::once(&self.program).chain(&self.arguments);
        if cfg!(windows) {
            let quote = |word: &String| {
                if word.contains(' ') { format!("\"{word}\"") } else { word.clone() }
            };
            return format!(
                "{} hook {arguments}",
                words.map(quote).collect::<Vec<_>>().join(" ").replace('\\', "/")
            );
        }
        let quoted: Vec<_> = words.map(|word| shlex::try_quote(word).unwrap_or_default()).collect();
        format!(
            "test -x {} && exec {} hook {arguments} || echo '{when_gone}'",
            quoted[0],
            quoted.join(" ")
        )
    }
}

fn is_our_hook(command: &str) -> bool {
    let names_host =
        crate::host::Host::NAMES.iter().any(|(name, _)| command.contains(&format!(" hook {name}")));
    names_host
        && (command.contains("yourcall")
            || command.starts_with("test -x ") && command.contains(" && exec "))
}

fn is_legacy_hook(command: &str) -> bool {
    command
        .rsplit_once(' ')
        .is_some_and(|(script, _)| script.trim_end_matches(['"', '\'']).ends_with("gl-feedback.py"))
}
