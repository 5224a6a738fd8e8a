//! A rule, built in or written by the person.

use super::facts::Access;
use super::pattern::{names_command, names_path, names_tool};
use super::place::Located;
use crate::call::Call;
use serde::{Deserialize, Deserializer, Serialize};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Pass,
    Ask,
    Deny,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub rule: String,
    pub reason: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    #[serde(deserialize_with = "verdict")]
    pub verdict: Verdict,
    #[serde(default)]
    pub reason: String,
    #[serde(default, deserialize_with = "one_or_many")]
    tool: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    command: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    path: Vec<String>,
    /// Makes `path` match only a call that changes the file.
    #[serde(default)]
    changes_only: bool,
    /// Commands that show what the rule is for, and what it is not.
    #[serde(default, rename = "match")]
    pub examples: Vec<String>,
    #[serde(default)]
    pub not_match: Vec<String>,
}

pub fn built_in() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/rules.json")))
            .expect("a test reads rules.toml")
    });
    &RULES
}

impl Rule {
    pub(super) fn is_aimed(&self) -> bool {
        !(self.tool.is_empty() && self.command.is_empty() && self.path.is_empty())
    }

    pub(super) fn check(&self) -> Result<(), String> {
        if !self.is_aimed() {
            return Err(format!(
                "rule `{}` needs a `tool`, `command` or `path` to match",
                self.name
            ));
        }
        let words = self.command.iter().flat_map(|pattern| pattern.split_whitespace());
        let mut globs = self.tool.iter().chain(&self.path).map(String::as_str).chain(words);
        globs.try_for_each(|text| {
            glob::Pattern::new(text)
                .map(drop)
                .map_err(|error| format!("rule `{}`, `{text}`: {}", self.name, error.msg))
        })
    }

    /// Each of `tool`, `command` and `path` that the rule has must match.
    pub(super) fn matches(&self, call: &Call, commands: &[Vec<String>], paths: &[Located]) -> bool {
        let counts = |path: &&Located| match path.access {
            Access::List => !self.tool.is_empty() || !self.command.is_empty(),
            Access::Mention => !self.changes_only && (!path.in_project || !self.command.is_empty()),
            Access::Read => !self.changes_only,
            Access::Create => self.changes_only,
            _ => true,
        };
        self.is_aimed()
            && (self.tool.is_empty() || names_tool(&self.tool, call))
            && (self.command.is_empty()
                || commands.iter().any(|command| {
                    self.command.iter().any(|pattern| names_command(pattern, command))
                }))
            && (self.path.is_empty()
                || paths.iter().filter(counts).any(|path| names_path(&self.path, &path.forms)))
    }

    pub fn judgement(&self) -> Judgement {
        Judgement { verdict: self.verdict, rule: self.name.clone(), reason: self.reason.clone() }
    }
}

fn verdict<'de, D: Deserializer<'de>>(from: D) -> Result<Verdict, D::Error> {
    match String::deserialize(from)?.to_lowercase().as_str() {
        "ask" => Ok(Verdict::Ask),
        "deny" => Ok(Verdict::Deny),
        _ => Err(serde::de::Error::custom(
            "a verdict is `ask` or `deny`; to let a call pass, name its rule in `disabled_rules`",
        )),
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a pattern, or a list of patterns")]
    enum Patterns {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Patterns::deserialize(from)? {
        Patterns::One(pattern) => vec![pattern],
        Patterns::Many(patterns) => patterns,
    })
}
