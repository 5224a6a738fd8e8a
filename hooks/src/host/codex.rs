//! Codex. It voids a reply with any field that it does not expect, and then runs the tool.

use super::{claude, specific};
use crate::event::{Event, Reply, Step};
use serde_json::{Value, json};

/// A failed command looks like any other: Codex reports no exit code.
pub fn read(name: &str, input: &Value) -> Event {
    claude::read(name, input)
}

pub fn write(step: &Step, reply: Reply) -> Value {
    match (step, reply) {
        // New arguments need an `allow`, which does not skip Codex's own approval.
        (Step::Before(_), Reply::Stamp(input) | Reply::Allow(Some(input))) => {
            claude::allow(Some(input))
        }
        (Step::Before(_), Reply::Deny(reason) | Reply::Defer(reason) | Reply::Abort(reason)) => {
            claude::gate("deny", &reason)
        }
        (Step::After(..), Reply::Tell(text) | Reply::Abort(text)) => {
            specific("PostToolUse", json!({ "additionalContext": text }))
        }
        (Step::TurnEnd(..), Reply::Tell(text)) => json!({ "decision": "block", "reason": text }),
        _ => json!({}),
    }
}
