//! Claude Code. Codex and Copilot speak variations of this dialect.

use super::{exit_code, owned, specific, text};
use crate::call::Call;
use crate::event::{Ending, Event, Failure, Mark, Outcome, Reply, Step};
use serde_json::{Value, json};

pub fn read(name: &str, input: &Value) -> Event {
    let call =
        || Call::new(text(input, &["tool_name"]).unwrap_or_default(), input["tool_input"].clone());
    let said = || owned(input, &["last_assistant_message"]).unwrap_or_default();
    let step = match name {
        "userpromptsubmit" => Step::Prompt(owned(input, &["prompt"]).unwrap_or_default()),
        "pretooluse" => Step::Before(call()),
        // These prompts want more than a yes or a no.
        "permissionrequest"
            if ["AskUserQuestion", "ExitPlanMode"].contains(&call().tool.as_str()) =>
        {
            Step::Other
        }
        "permissionrequest" => Step::HostPrompt(call()),
        "posttooluse" => Step::After(
            call(),
            Outcome { result: input["tool_response"].clone(), ..Outcome::default() },
        ),
        "posttoolusefailure" => {
            let error = text(input, &["error"]).unwrap_or_default();
            let interrupted = input["is_interrupt"] == true;
            let code = exit_code(error.lines().next().unwrap_or_default(), "Exit code ");
            let failure = Some(Failure { refused: interrupted, ..Failure::new(error, code) });
            Step::After(call(), Outcome { result: error.into(), failure, unheard: interrupted })
        }
        "stop" => Step::TurnEnd(Ending::Completed, said()),
        "stopfailure" => Step::TurnEnd(Ending::Error, said()),
        "sessionend" => Step::SessionEnd,
        _ => Step::Other,
    };
    Event {
        conversation: owned(input, &["session_id"]),
        agent: owned(input, &["agent_id"]),
        cwd: owned(input, &["cwd"]),
        root: None,
        mark: owned(input, &["tool_use_id"]).map(Mark::Id),
        step,
    }
}

pub fn gate(decision: &str, reason: &str) -> Value {
    specific(
        "PreToolUse",
        json!({ "permissionDecision": decision, "permissionDecisionReason": reason }),
    )
}

pub fn allow(input: Option<Value>) -> Value {
    let mut fields = json!({ "permissionDecision": "allow" });
    input.into_iter().for_each(|input| fields["updatedInput"] = input);
    specific("PreToolUse", fields)
}

pub fn aborting(mut reply: Value, reason: &str) -> Value {
    reply["continue"] = false.into();
    reply["stopReason"] = reason.into();
    reply
}

pub fn write(step: &Step, reply: Reply) -> Value {
    let context = |event, text: String| specific(event, json!({ "additionalContext": text }));
    let prompt = |decision: Value| specific("PermissionRequest", json!({ "decision": decision }));
    match (step, reply) {
        (Step::Before(_), Reply::Stamp(input)) => {
            specific("PreToolUse", json!({ "updatedInput": input }))
        }
        (Step::Before(_), Reply::Allow(input)) => allow(input),
        (Step::Before(_), Reply::Deny(reason)) => gate("deny", &reason),
        (Step::Before(_), Reply::Defer(reason)) => gate("ask", &reason),
        (Step::Before(_), Reply::Abort(reason)) => aborting(gate("deny", &reason), &reason),
        (Step::HostPrompt(_), Reply::Allow(None)) => prompt(json!({ "behavior": "allow" })),
        (Step::HostPrompt(_), Reply::Deny(reason)) => {
            prompt(json!({ "behavior": "deny", "message": reason }))
        }
        // An abort is ignored after a failure. The next call is refused, and that one ends the run.
        (
            Step::After(_, Outcome { failure: Some(_), .. }),
            Reply::Tell(text) | Reply::Abort(text),
        ) => context("PostToolUseFailure", text),
        (Step::After(..), Reply::Tell(text)) => context("PostToolUse", text),
        (Step::After(..), Reply::Abort(reason)) => aborting(json!({}), &reason),
        (Step::Prompt(_), Reply::Tell(text)) => context("UserPromptSubmit", text),
        // A block's reason would be presented as holding no message from the user.
        (Step::TurnEnd(..), Reply::Tell(text)) => context("Stop", text),
        _ => json!({}),
    }
}
