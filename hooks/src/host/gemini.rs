//! Gemini CLI.

use super::{claude::aborting, exit_code, owned, specific, text};
use crate::call::{Call, Class};
use crate::event::{Ending, Event, Failure, Outcome, Reply, Step};
use serde_json::{Value, json};

pub fn read(name: &str, input: &Value) -> Event {
    let call = || {
        let context = &input["mcp_context"];
        let mcp =
            owned(context, &["tool_name"]).map(|name| (owned(context, &["server_name"]), name));
        Call {
            mcp,
            ..Call::new(
                text(input, &["tool_name"]).unwrap_or_default(),
                input["tool_input"].clone(),
            )
        }
    };
    let step = match name {
        "beforeagent" => Step::Prompt(owned(input, &["prompt"]).unwrap_or_default()),
        "beforetool" => Step::Before(call()),
        "aftertool" => Step::After(call(), outcome(call().class(), &input["tool_response"])),
        "afteragent" => {
            Step::TurnEnd(Ending::Completed, owned(input, &["prompt_response"]).unwrap_or_default())
        }
        "sessionend" => Step::SessionEnd,
        _ => Step::Other,
    };
    Event {
        conversation: owned(input, &["session_id"]),
        agent: None,
        cwd: owned(input, &["cwd"]),
        root: None,
        mark: None,
        step,
    }
}

fn outcome(class: Class, response: &Value) -> Outcome {
    let content = &response["llmContent"];
    if !response["error"].is_null() {
        let message = text(&response["error"], &["message"]).unwrap_or_default();
        return Outcome {
            result: message.into(),
            failure: Some(Failure::new(message, None)),
            unheard: false,
        };
    }
    let Some(content) = content.as_str().filter(|_| class == Class::Shell) else {
        return Outcome { result: content.clone(), ..Outcome::default() };
    };
    let is_noise = |line: &&str| {
        line.starts_with("Process Group PGID:") || line.ends_with("untrusted_context>")
    };
    let lines: Vec<_> = content.lines().filter(|line| !is_noise(line)).collect();
    let code =
        lines.last().and_then(|line| exit_code(line, "Exit Code: ")).filter(|code| *code != 0);
    let output = lines.join("\n");
    Outcome {
        failure: code.map(|code| Failure::new(&output, Some(code))),
        result: output.into(),
        unheard: false,
    }
}

pub fn write(step: &Step, reply: Reply) -> Value {
    let decide = |decision: &str, reason: &str| json!({ "decision": decision, "reason": reason });
    match (step, reply) {
        (Step::Before(_), Reply::Stamp(input) | Reply::Allow(Some(input))) => {
            specific("BeforeTool", json!({ "tool_input": input }))
        }
        (Step::Before(_), Reply::Deny(reason) | Reply::Defer(reason)) => decide("deny", &reason),
        (Step::Before(_), Reply::Abort(reason)) => aborting(decide("deny", &reason), &reason),
        // Added context is lost when the tool set an error. A block replaces the result, so it repeats the error.
        (
            Step::After(
                _,
                Outcome { failure: Some(Failure { text: error, exit_code: None, .. }), .. },
            ),
            Reply::Tell(text),
        ) => decide("block", &format!("{error}\n\n{text}")),
        (Step::After(..), Reply::Tell(text)) => {
            specific("AfterTool", json!({ "additionalContext": text }))
        }
        (Step::After(..), Reply::Abort(reason)) => aborting(json!({}), &reason),
        (Step::TurnEnd(..), Reply::Tell(text)) => decide("block", &text),
        _ => json!({}),
    }
}
