//! What is known of an MCP client from its name and a call's `_meta`.

use app::model::limit;
use serde_json::Value;

/// The start of a client's name, its title, and how many seconds it allows a call unless told otherwise.
const KNOWN: [(&str, &str, Option<u32>); 9] = [
    ("claude-code", "Claude Code", None),
    ("claude-ai", "Claude", Some(60)),
    ("codex", "Codex", Some(300)),
    ("gemini-cli", "Gemini CLI", Some(600)),
    ("copilot", "Copilot", None),
    ("@cline", "Cline", Some(60)),
    ("cursor-vscode", "Cursor", None),
    ("cursor", "Cursor", Some(CURSOR_CLI)),
    ("visual studio code", "VS Code", None),
];
/// No setting raises this one.
const CURSOR_CLI: u32 = 60;
const MARGIN: u32 = 5;
/// These may give the model a result's `structuredContent` in place of its text and images.
const STRUCTURED: [&str; 4] = ["Claude Code", "Codex", "Copilot", "VS Code"];

pub struct Client {
    pub title: String,
    pub conversation: Option<String>,
    /// The longest that it can be kept waiting.
    pub limit: u32,
}

impl Client {
    /// `registered` is the host's time limit, if the command line states it.
    pub fn new(name: &str, meta: &Value, registered: Option<u32>) -> Self {
        let known = KNOWN.iter().find(|(start, ..)| name.to_lowercase().starts_with(start));
        let allowed = match known {
            Some(&("cursor", _, limit)) => limit,
            _ => registered.or(known.and_then(|(.., limit)| *limit)),
        };
        let conversation = ["sessionId", "threadId", "vscode.conversationId"]
            .iter()
            .find_map(|key| meta[key].as_str());
        Self {
            title: known.map_or(name, |(_, title, _)| title).to_owned(),
            conversation: conversation.map(str::to_owned),
            limit: allowed
                .map_or(u32::MAX, |seconds| seconds.saturating_sub(MARGIN))
                .clamp(1, limit::WAIT_SECONDS),
        }
    }

    /// Whether the model will see what is added to this result's `content`.
    pub fn shows_content(&self, result: &Value) -> bool {
        result["content"].is_array()
            && (result["structuredContent"].is_null() || !STRUCTURED.contains(&self.title.as_str()))
    }
}
