//! Registering yourcall with hosts. A host's files are described as lists of
//! [`Edit`]s, which are applied or undone without disturbing anything else in them.

mod file;
mod hosts;
mod json;
mod toml;

pub use file::{Change, Error, save};
pub use hosts::{Target, cursor_hooks};

use serde_json::Value;
use std::path::{Path, PathBuf};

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

fn is_yourcall(program: &str) -> bool {
    program.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("yourcall"))
}

fn is_our_hook(command: &str) -> bool {
    let words = shlex::split(command).unwrap_or_default();
    let names_host = |word: &str| crate::host::Host::NAMES.iter().any(|(name, _)| *name == word);
    let Some(at) = words.windows(2).position(|pair| pair[0] == "hook" && names_host(&pair[1]))
    else {
        return false;
    };
    // A renamed binary is known by the line that `Launch::hook` writes.
    let is_our_line =
        command.starts_with("test -x ") && words[at..].iter().any(|word| word == "echo");
    is_our_line || words[..at].iter().any(|word| is_yourcall(word))
}

/// A server entry that the person made, which reaches yourcall in their own way.
fn is_persons_server(name: &str, entry: &Value) -> bool {
    let arguments = entry["args"].as_array().into_iter().flatten();
    let words: Vec<_> =
        [&entry["command"]].into_iter().chain(arguments).filter_map(Value::as_str).collect();
    let is_gone = |program: &str| Path::new(program).is_absolute() && !Path::new(program).exists();
    match name {
        "yourcall" => ["url", "httpUrl", "serverUrl"].iter().any(|key| entry.get(key).is_some()),
        _ => {
            let launched = matches!(words[..], ["uvx", .., last] if last == "yourcall" || last.starts_with("yourcall@"));
            (launched
                || words.first().is_some_and(|program| is_yourcall(program) && !is_gone(program)))
                && !words.contains(&"wrap")
        }
    }
}

/// Whether the person's own entry stands in for ours, among a host's servers.
fn has_persons_server(servers: &Value) -> bool {
    match servers.get("yourcall") {
        Some(entry) => is_persons_server("yourcall", entry),
        None => servers
            .as_object()
            .into_iter()
            .flatten()
            .any(|(name, entry)| is_persons_server(name, entry)),
    }
}

const PERSONS_SERVER: &str = "Your own entry for yourcall's server was kept, with its own time limit and approvals. Delete it and run setup again to get ours.";

/// What a field of our entry becomes. The person's additions to a list of names stay.
fn merged(key: &str, old: Option<Value>, wanted: &Value) -> Value {
    match (old, wanted) {
        (Some(Value::Array(mut names)), Value::Array(wanted))
            if ["env_vars", "autoApprove"].contains(&key) =>
        {
            let missing: Vec<_> =
                wanted.iter().filter(|name| !names.contains(name)).cloned().collect();
            names.extend(missing);
            names.into()
        }
        _ => wanted.clone(),
    }
}

fn is_legacy_hook(command: &str) -> bool {
    command
        .rsplit_once(' ')
        .is_some_and(|(script, _)| script.trim_end_matches(['"', '\'']).ends_with("gl-feedback.py"))
}
