//! The policy's part of a config file, and the project's own file.

use super::Rule;
use serde::{Deserialize, Deserializer};
use std::{fmt, io::ErrorKind, path::Path, str::FromStr};

pub const PROJECT_FILE: &str = ".yourcall.toml";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Preset {
    Off,
    #[default]
    Balanced,
    Strict,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub preset: Option<Preset>,
    pub require_approval: Vec<String>,
    pub allowlist: Option<Vec<String>>,
    pub disabled_rules: Vec<String>,
    #[serde(rename = "rule", deserialize_with = "Settings::rules")]
    pub rules: Vec<Rule>,
    /// More programs that run the command which follows them. A project's are ignored.
    pub wrappers: Vec<String>,
    /// A rule or list in the file could not be read, so any call may be one that it was meant to stop.
    #[serde(skip)]
    pub incomplete: bool,
}

impl Settings {
    /// The project's file, and what is wrong with it.
    pub fn of_project(project: &str) -> (Self, Option<String>) {
        let path = Path::new(project).join(PROJECT_FILE);
        match std::fs::read_to_string(&path) {
            Ok(text) => match toml::from_str(&text) {
                Ok(settings) => (settings, None),
                Err(error) => (Self::salvage(&text), Some(describe_error(&path, &text, &error))),
            },
            Err(error) if is_absent(&path, &error) => (Self::default(), None),
            Err(error) => (Self::unreadable(), Some(format!("{}: {error}", path.display()))),
        }
    }

    /// What applies while a file is broken: `strict`, and whatever in the file still tightens.
    pub fn salvage(text: &str) -> Self {
        use toml::de::{DeTable, ValueDeserializer};
        let (table, errors) = DeTable::parse_recoverable(text);
        let value = |key: &str| table.get_ref().get(key).cloned();
        let list = |key| Vec::deserialize(ValueDeserializer::from(value(key)?)).ok();
        let rules = value("rule");
        let rules = rules.iter().filter_map(|rules| rules.get_ref().as_array()).flatten();
        let kept = Self {
            preset: Some(Preset::Strict),
            require_approval: list("require_approval").unwrap_or_default(),
            allowlist: list("allowlist"),
            disabled_rules: Vec::new(),
            rules: rules
                .filter_map(|rule| Rule::deserialize(ValueDeserializer::from(rule.clone())).ok())
                .filter(|rule| rule.check().is_ok())
                .collect(),
            wrappers: list("wrappers").unwrap_or_default(),
            incomplete: false,
        };
        let restricts = |line: &&str| {
            let key = line.trim_start_matches(['\u{feff}', '[', ' ', '\t']).to_lowercase();
            ["rule", "allow", "require"].iter().any(|start| key.starts_with(start))
                && !key.starts_with("allowed_hosts")
        };
        let written = text.lines().filter(restricts).count();
        let lists = ["allowlist", "require_approval"].into_iter().filter_map(list).count();
        let read = if errors.is_empty() { kept.rules.len() + lists } else { 0 };
        Self { incomplete: read < written, ..kept }
    }

    /// What applies while a file cannot be read at all.
    pub fn unreadable() -> Self {
        Self { preset: Some(Preset::Strict), incomplete: true, ..Self::default() }
    }

    /// Reads `[[rule]]`s, refusing one that could never match.
    pub fn rules<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Rule>, D::Error> {
        let rules = Vec::<Rule>::deserialize(from)?;
        rules.iter().try_for_each(Rule::check).map_err(serde::de::Error::custom)?;
        Ok(rules)
    }
}

/// Whether a settings file that cannot be read is simply not there. A link to nothing is there.
pub fn is_absent(path: &Path, error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) && !path.is_symlink()
}

/// One line that names the file, the line and the cause.
pub fn describe_error(path: &Path, text: &str, error: &toml::de::Error) -> String {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    format!("{}, line {}: {}", path.display(), before.matches('\n').count() + 1, error.message())
}

impl FromStr for Preset {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = |preset: &Self| preset.to_string().eq_ignore_ascii_case(name.trim());
        [Self::Off, Self::Balanced, Self::Strict]
            .into_iter()
            .find(named)
            .ok_or("a preset is `balanced`, `strict` or `off`")
    }
}

impl TryFrom<String> for Preset {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["off", "balanced", "strict"][*self as usize])
    }
}
