//! What each host needs in its files for a ten-minute wait, and where those files are.

use super::{Edit, Launch, Plan};
use crate::call::OWN_TOOLS;
use crate::policy::Preset;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Longer than any wait, which is 840 s at most.
const HOLD_SECONDS: u32 = 900;
const QUICK_SECONDS: u32 = 10;
/// A room closes after two idle hours, and the waker leaves with it.
const WAKE_SECONDS: u32 = 7500;
const SERVER: &[&str] = &["mcpServers", "yourcall"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Cursor,
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cline,
    Windsurf,
}

impl Target {
    pub const NAMES: [(&str, Self); 7] = [
        ("cursor", Self::Cursor),
        ("claude", Self::Claude),
        ("codex", Self::Codex),
        ("gemini", Self::Gemini),
        ("copilot", Self::Copilot),
        ("cline", Self::Cline),
        ("windsurf", Self::Windsurf),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn title(self) -> &'static str {
        ["Cursor", "Claude Code", "Codex", "Gemini CLI", "Copilot", "Cline", "Windsurf"]
            [self as usize]
    }

    fn moved(self) -> Option<PathBuf> {
        let variable =
            ["", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "", "COPILOT_HOME", "", ""][self as usize];
        std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from)
    }

    pub fn folder(self, home: &Path) -> PathBuf {
        self.moved().unwrap_or_else(|| {
            home.join(if self == Self::Windsurf {
                ".codeium/windsurf".to_owned()
            } else {
                format!(".{}", self.name())
            })
        })
    }

    /// By its folder, or by its program if it has never run.
    pub fn is_installed(self, home: &Path) -> bool {
        let path = std::env::var_os("PATH").unwrap_or_default();
        self.folder(home).is_dir()
            || std::env::split_paths(&path).any(|folder| folder.join(self.name()).is_file())
    }

    /// What the person must still do.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::Codex => {
                "Start `codex` and trust the new hooks when it asks. Until then it skips them without a word."
            }
            Self::Cursor => "Restart Cursor, and allow yourcall's tools when it first asks.",
            Self::Copilot => {
                "Restart Copilot, and allow yourcall's tools when it first asks (or start it with `--allow-tool yourcall`)."
            }
            Self::Gemini => "Restart Gemini CLI. It runs hooks only in a folder that you trust.",
            Self::Claude => "Restart Claude Code.",
            Self::Cline | Self::Windsurf => {
                "Restart it. It has no usable hooks, so its own tools are not guarded; `yourcall wrap` guards MCP servers."
            }
        }
    }

    /// A setting of the host's own that keeps registered hooks from running.
    pub fn obstacle(self, home: &Path) -> Option<&'static str> {
        let read = |file| {
            std::fs::read_to_string(self.folder(home).join(file))
                .unwrap_or_default()
                .replace(' ', "")
        };
        match self {
            Self::Codex if !read("config.toml").contains("trusted_hash") => Some(self.next_step()),
            Self::Claude if read("settings.json").contains(r#""disableAllHooks":true"#) => {
                Some("`disableAllHooks` is on in settings.json. Remove it.")
            }
            _ => None,
        }
    }

    pub fn plans(self, home: &Path, launch: &Launch) -> Vec<Plan> {
        let folder = self.folder(home);
        let plan = |file: &str, what, edits| Plan { path: folder.join(file), what, edits };
        let server = |path, extra: Value| {
            let mut entry = json!({ "command": launch.program, "args": ([launch.arguments.as_slice(), &["server".into(), format!("--host-timeout={HOLD_SECONDS}")]].concat()) });
            entry
                .as_object_mut()
                .into_iter()
                .for_each(|entry| entry.extend(extra.as_object().cloned().unwrap_or_default()));
            Edit::Entry(path, entry)
        };
        let command = launch.hook(self.name(), "{}");
        let grouped = |events: &[(&'static str, u32)], unit: u32| -> Vec<_> {
            let group = |seconds: u32| json!({ "hooks": [{ "type": "command", "command": command, "timeout": seconds * unit }] });
            events
                .iter()
                .map(|&(event, seconds)| Edit::Hooks(event, vec![group(seconds)]))
                .collect()
        };
        let (hold, quick, millis) = (HOLD_SECONDS, QUICK_SECONDS, HOLD_SECONDS * 1000);
        let events = [
            ("UserPromptSubmit", quick),
            ("PreToolUse", hold),
            ("PostToolUse", hold),
            ("Stop", quick),
            ("SessionEnd", 3),
        ];
        let more_events =
            [events.as_slice(), &[("PostToolUseFailure", hold), ("PermissionRequest", hold)]]
                .concat();
        match self {
            Self::Cursor => vec![
                plan("mcp.json", "MCP server", vec![server(SERVER, json!({}))]),
                cursor_hooks(&folder, launch),
            ],
            Self::Claude => {
                let mut edits = grouped(&more_events, 1);
                if let Some(Edit::Hooks(_, groups)) =
                    edits.iter_mut().find(|edit| matches!(edit, Edit::Hooks("Stop", _)))
                {
                    let command = launch.hook("claude --wake", "{}");
                    groups.push(json!({ "hooks": [{ "type": "command", "command": command, "timeout": WAKE_SECONDS, "async": true, "asyncRewake": true }] }));
                }
                edits.push(Edit::Item(&["permissions", "allow"], "mcp__yourcall"));
                // Otherwise a call moves to the background after 120 s, and its reply no longer counts as the user's.
                edits.push(Edit::Default(
                    &["env", "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"],
                    "0".into(),
                ));
                let path = self.moved().as_deref().unwrap_or(home).join(".claude.json");
                let servers = Plan {
                    path,
                    what: "MCP server",
                    edits: vec![server(SERVER, json!({ "type": "stdio", "timeout": millis }))],
                };
                vec![servers, plan("settings.json", "hooks and settings", edits)]
            }
            Self::Codex => {
                let extra = json!({
                    "tool_timeout_sec": hold,
                    "default_tools_approval_mode": "approve",
                    // Called from a script, a tool would hand control back after 30 s.
                    "omit_tools_from": ["code_mode", "deferred"],
                    "env_vars": ["DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "BROWSER", "WSL_DISTRO_NAME", "SSH_CONNECTION", "YOURCALL_URL", "YOURCALL_TOKEN"],
                });
                vec![
                    plan(
                        "config.toml",
                        "MCP server",
                        vec![server(&["mcp_servers", "yourcall"], extra)],
                    ),
                    plan("hooks.json", "hooks", grouped(&events, 1)),
                ]
            }
            Self::Gemini => {
                let mut edits = grouped(
                    &[
                        ("BeforeAgent", quick),
                        ("BeforeTool", hold),
                        ("AfterTool", hold),
                        ("AfterAgent", quick),
                        ("SessionEnd", quick),
                    ],
                    1000,
                );
                edits.push(server(SERVER, json!({ "timeout": millis, "trust": true })));
                vec![plan("settings.json", "MCP server and hooks", edits)]
            }
            Self::Copilot => {
                // The CLI reads `timeoutSec`, and VS Code `timeout`.
                let hook = |&(event, seconds): &_| {
                    Edit::Hooks(
                        event,
                        vec![
                            json!({ "type": "command", "command": command, "timeoutSec": seconds, "timeout": seconds }),
                        ],
                    )
                };
                let hooks = versioned(more_events.iter().map(hook));
                let extra = json!({ "type": "local", "tools": ["*"], "timeout": millis });
                vec![
                    plan("mcp-config.json", "MCP server", vec![server(SERVER, extra)]),
                    plan("hooks/yourcall.json", "hooks", hooks),
                ]
            }
            Self::Cline => {
                let extra = json!({ "timeout": hold, "autoApprove": OWN_TOOLS });
                vec![plan(
                    "data/settings/cline_mcp_settings.json",
                    "MCP server",
                    vec![server(SERVER, extra)],
                )]
            }
            Self::Windsurf => {
                vec![plan("mcp_config.json", "MCP server", vec![server(SERVER, json!({}))])]
            }
        }
    }
}

/// A file of Cursor's or Copilot's, which needs `version` and `hooks` even when it has no hook.
fn versioned(hooks: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
    let [version, table] = [("version", json!(1)), ("hooks", json!({}))]
        .map(|(key, value)| Edit::Required(key, value));
    [version].into_iter().chain(hooks).chain([table]).collect()
}

pub fn cursor_hooks(folder: &Path, launch: &Launch) -> Plan {
    let events = [
        "preToolUse",
        "postToolUse",
        "postToolUseFailure",
        "sessionStart",
        "beforeSubmitPrompt",
        "afterAgentResponse",
        "stop",
        "sessionEnd",
    ];
    let hook = |event: &'static str| {
        let when_gone = if event == "preToolUse" { r#"{"permission":"allow"}"# } else { "{}" };
        let seconds = if event.contains("Tool") { HOLD_SECONDS } else { QUICK_SECONDS };
        let mut entry = json!({ "command": launch.hook(&format!("cursor {event}"), when_gone), "timeout": seconds });
        if event == "stop" {
            // Cursor would drop a sixth follow-up.
            entry["loop_limit"] = Value::Null;
        }
        Edit::Hooks(event, vec![entry])
    };
    let edits = versioned(events.map(hook));
    Plan { path: folder.join("hooks.json"), what: "hooks", edits }
}

impl Plan {
    /// Sets the preset in yourcall's own config file.
    pub fn preset(path: PathBuf, preset: Preset) -> Self {
        Self {
            path,
            what: "preset",
            edits: vec![Edit::Entry(&[], json!({ "preset": preset.to_string() }))],
        }
    }
}
