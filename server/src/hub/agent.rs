//! The agent's door: raising a request, waiting on it, and collecting what the person sent.

use super::{Hub, Scope, lock};
use crate::link::errand::{
    Audience, Errand, Fetch, Parcel, Picture, Poll, Polled, Raise, Raised, Settle, Wake,
};
use crate::process::now;
use crate::render;
use crate::rules::{Stage, as_answer};
use crate::store::{Version, Wanted};
use app::model::{Ask, Code, Decider, Kind, Refusal, Request, RequestId, RoomId, State, limit};
use base64::prelude::*;
use std::{sync::Arc, time::Duration};
use tokio::time::{Instant, timeout_at};
use yourcall_hooks::watch::OnTimeout;

pub const LONGEST_POLL: u32 = 30;

fn about(request: &RequestId) -> Scope<'_> {
    Scope { wanted: Wanted { request: Some(request), message: None }, ..Scope::default() }
}

fn check(ask: &Ask) -> Result<(), Refusal> {
    let (extra, items) = match ask {
        Ask::Question { options, .. } => (options.iter().map(String::len).sum(), options.len()),
        Ask::Approval(call) => (
            call.tool.len()
                + call.cwd.len()
                + call.rule.len()
                + call.reason.len()
                + call.input.to_string().len(),
            0,
        ),
        Ask::Wait { url, .. } => (url.as_ref().map_or(0, String::len), 0),
        Ask::Loop(stuck) | Ask::Errors(stuck) => {
            (stuck.evidence.iter().map(String::len).sum(), stuck.evidence.len())
        }
    };
    limit::check_text(ask.summary().len()).and(limit::check_text(extra))?;
    match ask {
        _ if items > limit::OPTIONS => Err(Refusal::new(
            Code::TooLarge,
            "A request can list 20 options or pieces of evidence at most.",
        )),
        Ask::Approval(call) if !call.tool.trim().is_empty() => Ok(()),
        _ if ask.summary().trim().is_empty() => Err(Refusal::invalid(
            "A request needs a `summary`, or for an approval a `tool` and its `input`.",
        )),
        _ => Ok(()),
    }
}

impl Hub {
    fn polled(&self, stage: &Stage, id: &RequestId) -> Result<Polled, Refusal> {
        let (entry, request) = stage.request(id)?;
        let (mut request, mut messages) =
            (Request { html: String::new(), ..request.clone() }, Vec::new());
        if request.answer().is_some_and(|answer| answer.by == Decider::Queue) {
            // An asker that comes late must not get what has since been edited, withdrawn or taken by another.
            messages.extend(stage.leased(id).into_iter().map(|(parcel, _)| parcel));
            request.state = State::Answered(as_answer(&messages));
        }
        let max_reasks = self.config().max_reasks;
        Ok(Polled {
            room: stage.room.id.clone(),
            request,
            now: stage.now,
            raised_at: entry.at,
            messages,
            wrap_up: max_reasks > 0 && stage.turn.unanswered > max_reasks,
            stopped: stage.room.stopped,
        })
    }

    fn raise(&self, raise: Raise, welcome: bool) -> Result<Option<Polled>, Refusal> {
        let Raise { id, origin, ask, seconds, limit, by_subagent, before, .. } = raise;
        check(&ask)?;
        if origin.project.len() > 4096 {
            return Err(Refusal::new(
                Code::TooLarge,
                "A project's folder can be 4096 bytes at most.",
            ));
        }
        let (config, kind, html) = (self.config(), ask.kind(), render::request(&ask, before));
        let limit = limit.min(limit::WAIT_SECONDS);
        let seconds = match (seconds, config.timeouts.of(kind)) {
            // Agents are told to ask for 600, so a shorter setting wins.
            (Some(asked), set) if kind == Kind::Question && set < 600 => asked.min(set),
            (asked, set) => asked.unwrap_or(set),
        };
        let silence_stops_run =
            matches!(kind, Kind::Loop | Kind::Errors) && config.watch.on_timeout == OnTimeout::Stop;
        self.change(&origin.room, Scope { creates: true, ..about(&id) }, |stage, _| {
            if !welcome && !stage.is_granted(&ask) && stage.request(&id).is_err() {
                return Ok(None);
            }
            let [deadline, latest] = [seconds.clamp(1, limit.max(1)), limit]
                .map(|seconds| stage.now + i64::from(seconds) * 1000);
            stage.identify(&origin, false);
            stage.raise(
                Request {
                    id: id.clone(),
                    ask,
                    html,
                    state: State::Pending,
                    deadline,
                    latest,
                    silence_stops_run,
                    ended_at: None,
                },
                by_subagent,
            )?;
            self.polled(stage, &id).map(Some)
        })
    }

    pub fn room_of(&self, request: &RequestId) -> Result<RoomId, Refusal> {
        self.read(|store| store.room_of(request))?
            .ok_or_else(|| Refusal::new(Code::NotFound, "There is no such request."))
    }

    pub fn cancel(&self, request: &RequestId) -> Result<(), Refusal> {
        self.change(&self.room_of(request)?, about(request), |stage, _| {
            stage.abandon(request);
            Ok(())
        })
    }

    /// Looks at a room each time that it changes, until `look` is content or time runs out.
    async fn until<T: Send + 'static>(
        self: &Arc<Self>,
        (room, request): (RoomId, RequestId),
        seconds: u32,
        look: impl Fn(&Self, &mut Stage) -> Result<(T, bool), Refusal> + Clone + Send + 'static,
    ) -> Result<T, Refusal> {
        let end = Instant::now() + Duration::from_secs(seconds.min(LONGEST_POLL).into());
        loop {
            let (room, request, look) = (room.clone(), request.clone(), look.clone());
            let looked = self.blocking(move |hub| {
                hub.change(&room, about(&request), |stage, memory| {
                    Ok((look(hub, stage)?, memory.changed.subscribe()))
                })
            });
            let ((result, content), mut changed) = looked.await?;
            if content || timeout_at(end, changed.changed()).await.is_err() {
                return Ok(result);
            }
        }
    }
}

impl Errand for Raise {
    const NAME: &str = "raise";
    type Reply = Raised;

    async fn run(self, hub: Arc<Hub>) -> Result<Raised, Refusal> {
        let returning = || async {
            while hub.expects_tab() {
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
        };
        if self.audience != Audience::Any && !self.has_browser && !hub.is_attended() {
            returning().await;
        }
        let (id, has_browser) = (self.id.clone(), self.has_browser);
        let welcome = match self.audience {
            Audience::Any => true,
            Audience::Reachable => has_browser || hub.is_attended(),
            Audience::Tab => hub.has_tab(),
        };
        let polled = hub.blocking(move |hub| hub.raise(self, welcome)).await?;
        let opens =
            has_browser && polled.as_ref().is_some_and(|polled| polled.request.is_pending());
        if opens {
            returning().await;
        }
        let has_tab = hub.has_tab();
        let should_open = opens && !has_tab && lock(&hub.presence).claim_opening(&id, now());
        Ok(Raised { polled, has_tab, reachable: hub.is_attended(), should_open })
    }
}

impl Errand for Poll {
    const NAME: &str = "poll";
    type Reply = Polled;

    async fn run(self, hub: Arc<Hub>) -> Result<Polled, Refusal> {
        let _attendance = hub.attend(Some(self.id.clone()));
        let (id, known) = (self.id.clone(), lock(&hub.presence).room_of(&self.id));
        let room = match known {
            Some(room) => room,
            None => hub.blocking(move |hub| hub.room_of(&id)).await?,
        };
        let id = self.id.clone();
        let look = move |hub: &Hub, stage: &mut Stage| {
            hub.polled(stage, &id)
                .map(|polled| (polled.request.is_pending(), polled))
                .map(|(pending, polled)| (polled, !pending))
        };
        hub.until((room, self.id), self.seconds, look).await
    }
}

impl Errand for Settle {
    const NAME: &str = "settle";
    type Reply = ();

    async fn run(self, hub: Arc<Hub>) -> Result<(), Refusal> {
        let settle = move |hub: &Hub| {
            hub.change(&self.room, about(&self.lease), |stage, _| {
                stage.settle(&self.lease, self.delivered);
                Ok(())
            })
        };
        hub.blocking(settle).await
    }
}

impl Errand for Wake {
    const NAME: &str = "wake";
    /// `None` once there is no more point in waiting.
    type Reply = Option<Vec<Parcel>>;

    async fn run(self, hub: Arc<Hub>) -> Result<Self::Reply, Refusal> {
        let (lease, first) = (self.lease.clone(), self.first);
        let look = move |_: &Hub, stage: &mut Stage| {
            let messages = stage.wake(&lease, first);
            let content = first || messages.as_ref().is_none_or(|messages| !messages.is_empty());
            Ok((messages, content))
        };
        hub.until((self.room, self.lease), 20, look).await
    }
}

impl Errand for Fetch {
    const NAME: &str = "fetch";
    type Reply = Picture;

    async fn run(self, hub: Arc<Hub>) -> Result<Picture, Refusal> {
        let (image, bytes) = hub.blocking(move |hub| hub.image(&self.0, Version::Fitted)).await?;
        Ok(Picture {
            name: image.name,
            mime_type: render::image::mime_type(&bytes).to_owned(),
            data: BASE64_STANDARD.encode(bytes),
        })
    }
}
