//! Raising a request and waiting for its outcome, through takeovers of the hub.

use super::Link;
use super::errand::{Audience, Poll, Polled, Raise, Settle};
use crate::process::{now, tell};
use crate::{browser, config::Config};
use app::model::{Code, Refusal, RequestId, RoomId, State};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const POLL_SECONDS: i64 = 25;
/// How long after the deadline a silent hub is given up on.
const GRACE_SECONDS: i64 = 2;

/// What a waiting thread shares with whoever may cancel it or report its progress.
#[derive(Default)]
pub struct Waiting {
    cancelled: AtomicBool,
    /// The page's address, if no browser could be opened on it.
    pub unopened: OnceLock<String>,
    pub unopened_known: tokio::sync::Notify,
}

impl Waiting {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::SeqCst)
    }

    pub fn abandon(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
    }

    /// Abandons the wait, and tells the hub.
    pub fn cancel(&self, link: &Link, room: &RoomId, request: &RequestId) {
        self.abandon();
        let _ = link.send(
            &Settle { room: room.clone(), lease: request.clone(), delivered: false },
            Duration::from_millis(500),
        );
    }
}

impl Link {
    /// `None` if the request's audience was not there.
    pub fn ask(
        &self,
        mut raise: Raise,
        config: &Config,
        waiting: &Waiting,
    ) -> Result<Option<Polled>, Refusal> {
        raise.has_browser = config.open_browser && browser::is_possible();
        let raised = self.insist(&raise)?;
        let Some(polled) = raised.polled else { return Ok(None) };
        if polled.request.is_pending() && !raised.has_tab {
            let path = raise.origin.room.path();
            let open = || {
                browser::sign_in_link(self, config, &path, true)
                    .is_ok_and(|link| browser::open(&link))
            };
            if !raise.has_browser || (raised.should_open && !open()) {
                if raise.audience == Audience::Reachable && !raised.reachable {
                    waiting.cancel(self, &polled.room, &raise.id);
                    return Ok(None);
                }
                let address = waiting
                    .unopened
                    .get_or_init(|| browser::base(self, config).unwrap_or_default() + &path);
                waiting.unopened_known.notify_one();
                tell(format_args!(
                    "a request is waiting at {address}. Run `yourcall url` for a sign-in link."
                ));
            }
        }
        let polled = self.follow(polled, waiting);
        if waiting.is_cancelled() {
            // The first cancellation may have overtaken the request.
            waiting.cancel(self, &polled.room, &raise.id);
        }
        Ok(Some(polled))
    }

    /// Polls until the request has ended. Whatever goes wrong ends it without an answer.
    pub fn follow(&self, mut polled: Polled, waiting: &Waiting) -> Polled {
        let mut deadline = now() + polled.request.deadline - polled.now;
        while polled.request.is_pending() && !waiting.is_cancelled() {
            let seconds = ((deadline - now()) / 1000 + 1).clamp(0, POLL_SECONDS);
            let poll = Poll { id: polled.request.id.clone(), seconds: seconds as u32 };
            match self.send(&poll, Duration::from_secs((seconds + GRACE_SECONDS) as u64)) {
                Ok(next) => (deadline, polled) = (now() + next.request.deadline - next.now, next),
                Err(refusal) if refusal.code == Code::NotFound => {
                    polled.request.state = State::Cancelled
                }
                Err(_) if now() > deadline + GRACE_SECONDS * 1000 => {
                    polled.request.state = State::TimedOut
                }
                Err(refusal) => {
                    if refusal.code != Code::Unreachable
                        || self.revive(Duration::from_millis(400)).is_err()
                    {
                        std::thread::sleep(Duration::from_millis(500));
                    }
                }
            }
        }
        if waiting.is_cancelled() {
            polled.request.state = State::Cancelled;
        }
        polled
    }

    /// An unsettled lease only runs out, so a failure here loses nothing.
    pub fn settle(&self, room: &RoomId, lease: &RequestId, delivered: bool) {
        let settle = Settle { room: room.clone(), lease: lease.clone(), delivered };
        let _ = self.retry(|| self.send(&settle, self.patience));
    }
}
