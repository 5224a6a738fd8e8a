//! How each way in which a request can end reads to the agent.

use super::failure;
use crate::config::Config;
use crate::delivery;
use crate::link::errand::{Picture, Polled, Raise};
use crate::link::{Link, wait::Waiting};
use app::model::{Action, Kind, Refusal, State};
use rmcp::model::{CallToolResult, ContentBlock};
use yourcall_hooks::wording::Lang;

/// The result, and whether it carries all that the person sent. `None` if the caller cancelled.
pub fn ask(
    link: &Link,
    raise: Raise,
    config: &Config,
    waiting: &Waiting,
) -> Option<(CallToolResult, bool)> {
    let (kind, lang) = (raise.ask.kind(), config.lang());
    let fault = |refusal: Refusal| {
        (
            failure(if kind == Kind::Approval {
                lang.approval_fault(&refusal.message)
            } else {
                refusal.message
            }),
            false,
        )
    };
    let polled = match link.ask(raise, config, waiting) {
        Ok(polled) => polled.filter(|_| !waiting.is_cancelled())?,
        Err(refusal) => return Some(fault(refusal)),
    };
    let (mut text, pictures) = match words(link, &polled, lang) {
        Ok(content) => content,
        Err(refusal) => return Some(fault(refusal)),
    };
    if let Some(url) = waiting.unopened.get().filter(|_| polled.request.state == State::TimedOut) {
        text = format!("{text}\n{}", lang.address(url));
    }
    let text = (!text.is_empty()).then(|| ContentBlock::text(text));
    let content = text
        .into_iter()
        .chain(
            pictures
                .into_iter()
                .map(|picture| ContentBlock::image(picture.data, picture.mime_type)),
        )
        .collect();
    let refused =
        kind == Kind::Approval && !polled.request.answer().is_some_and(|answer| answer.approves());
    Some((
        if refused { CallToolResult::error(content) } else { CallToolResult::success(content) },
        true,
    ))
}

/// Why a call may not run, without the person's own note. `None` only if a person approved it.
pub fn approval_refusal(polled: &Polled, lang: Lang) -> Option<String> {
    match &polled.request.state {
        State::Answered(answer) if answer.approves() => None,
        State::Answered(_) => Some(lang.denied()),
        State::TimedOut => Some(lang.approval_timeout()),
        _ if polled.stopped => Some(lang.approval_fault(&lang.stopped())),
        State::Cancelled | State::Pending => Some(lang.approval_fault(&lang.cancelled())),
    }
}

fn words(link: &Link, polled: &Polled, lang: Lang) -> Result<(String, Vec<Picture>), Refusal> {
    let request = &polled.request;
    let (kind, answer) = (request.ask.kind(), request.answer());
    if !polled.messages.is_empty() {
        let (text, pictures) = delivery::as_parts(link, lang, &polled.messages, true)?;
        return Ok((lang.feedback(&text), pictures));
    }
    let pictures = delivery::pictures(link, answer.iter().flat_map(|answer| &answer.images))?;
    let note = answer.map_or("", |answer| &answer.text);
    let text = match answer.map(|answer| answer.action) {
        _ if kind == Kind::Approval => {
            approval_refusal(polled, lang).unwrap_or_else(|| lang.approved())
        }
        Some(Action::Reply) if !note.trim().is_empty() => {
            return Ok((lang.feedback(note), pictures));
        }
        Some(Action::Reply) if pictures.is_empty() => lang.no_feedback(),
        Some(Action::Reply) => String::new(),
        Some(Action::End) => lang.ended(),
        Some(Action::Continue) => lang.wait_continued(),
        Some(_) => lang.wait_cancelled(),
        None if polled.stopped => lang.stopped(),
        None if request.state != State::TimedOut => lang.cancelled(),
        None if kind == Kind::Wait => lang.wait_timeout(),
        None => lang.question_timeout(
            ((request.deadline - polled.raised_at) / 1000) as u32,
            polled.wrap_up,
        ),
    };
    Ok((lang.with_note(text, note), pictures))
}
