//! An agent-side process's way to the hub: a direct call if it holds the hub, and HTTP if not.

pub mod errand;
mod http;
#[cfg(unix)]
pub mod socket;
pub mod wait;

pub use http::client as http_client;

use crate::config::{Config, Url};
use crate::election;
use crate::home::{Home, Role};
use crate::hub::Hub;
use app::model::{Code, Refusal};
use errand::{Errand, Heard, Report};
use serde::{Serialize, de::DeserializeOwned};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// Room for the largest answer: ten images, and the text.
const REPLY_BYTES: u64 = 64 << 20;

pub const SEE_DOCTOR: &str = " `yourcall doctor` says why.";

pub struct Link {
    pub home: Home,
    remote: Result<Option<(Url, String)>, String>,
    /// Set once this process holds the hub.
    pub local: OnceLock<Arc<Hub>>,
    /// Set in a process that is itself waiting to hold the hub, to why it last failed to.
    pub candidacy: OnceLock<Mutex<Option<String>>>,
    /// How long to keep trying when no hub answers.
    pub patience: Duration,
    http: OnceLock<ureq::Agent>,
}

pub fn unreachable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(
        Code::Unreachable,
        format!("The yourcall hub cannot be reached: {cause}.{SEE_DOCTOR}"),
    )
}

impl Link {
    pub fn new(home: Home, config: &Config) -> Self {
        Self { remote: config.remote().map_err(|error| format!("{error:#}")), ..Self::local(home) }
    }

    /// The hub's link to itself.
    pub fn own(hub: Arc<Hub>) -> Self {
        Self { local: hub.clone().into(), ..Self::local(hub.home.clone()) }
    }

    /// To a home's own hub, whatever other hub the settings name.
    pub fn local(home: Home) -> Self {
        Self {
            home,
            remote: Ok(None),
            local: OnceLock::new(),
            candidacy: OnceLock::new(),
            patience: Duration::from_secs(10),
            http: OnceLock::new(),
        }
    }

    /// Whether this process is to use another machine's hub, and never start one.
    pub fn is_remote(&self) -> bool {
        !matches!(self.remote, Ok(None))
    }

    pub fn url(&self) -> Result<String, Refusal> {
        match self.remote.as_ref().map_err(Refusal::invalid)? {
            Some((url, _)) => Ok(url.text.clone()),
            None => election::holder(&self.home)
                .map(|holder| holder.url)
                .ok_or_else(|| unreachable("none is running")),
        }
    }

    /// One try.
    pub fn send<E: Errand>(&self, errand: &E, timeout: Duration) -> Result<E::Reply, Refusal> {
        match self.local.get() {
            Some(hub) => hub.runtime.block_on(errand.clone().run(hub.clone())),
            None => self.http(Role::Agent, &format!("/link/{}", E::NAME), Some(errand), timeout),
        }
    }

    pub fn report(&self, report: &Report, timeout: Duration) -> Result<Heard, Refusal> {
        #[cfg(unix)]
        if matches!(
            report.happening,
            errand::Happening::Before { .. } | errand::Happening::After { .. }
        ) && !self.is_remote()
            && let Some(heard) = socket::send(&self.home, report, timeout)
        {
            return heard;
        }
        self.send(report, timeout)
    }

    /// Tries until a hub answers, starting one if need be. For errands that are safe to repeat.
    pub fn insist<E: Errand>(&self, errand: &E) -> Result<E::Reply, Refusal> {
        self.retry(|| self.send(errand, self.patience))
    }

    pub fn retry<T>(&self, mut attempt: impl FnMut() -> Result<T, Refusal>) -> Result<T, Refusal> {
        let start = Instant::now();
        loop {
            match attempt() {
                Err(refusal)
                    if refusal.code == Code::Unreachable && start.elapsed() < self.patience =>
                {
                    self.revive(start.elapsed())?
                }
                result => return result,
            }
        }
    }

    /// Gives a hub a moment to appear, or starts one.
    fn revive(&self, waited: Duration) -> Result<(), Refusal> {
        match self.candidacy.get() {
            Some(failure) => failure
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .as_ref()
                .map_or(Ok(()), |cause| Err(election::cannot_start(cause)))?,
            None if !self.is_remote() && election::holder(&self.home).is_none() => {
                return election::start_detached(&self.home, self.patience);
            }
            None => {}
        }
        std::thread::sleep(
            (waited / 8).clamp(Duration::from_millis(1), Duration::from_millis(200)),
        );
        Ok(())
    }

    /// A GET, or a POST if there is a body.
    pub fn http<T: DeserializeOwned>(
        &self,
        role: Role,
        path: &str,
        body: Option<&impl Serialize>,
        timeout: Duration,
    ) -> Result<T, Refusal> {
        let bytes = self.fetch(role, path, body, timeout)?;
        serde_json::from_slice(&bytes).map_err(|error| {
            Refusal::invalid(format!(
                "The hub is another version of yourcall. Restart your editors. ({error})"
            ))
        })
    }

    pub fn fetch(
        &self,
        role: Role,
        path: &str,
        body: Option<&impl Serialize>,
        timeout: Duration,
    ) -> Result<Vec<u8>, Refusal> {
        let url = self.url()? + path;
        let token = match &self.remote {
            Ok(Some((_, token))) => token.clone(),
            _ => self
                .home
                .token(role)
                .map_err(|error| Refusal::new(Code::Storage, format!("{error:#}")))?,
        };
        let (http, bearer) =
            (self.http.get_or_init(|| http_client(None)), format!("Bearer {token}"));
        let response = match body {
            Some(body) => {
                let body = serde_json::to_vec(body).map_err(Refusal::invalid)?;
                http.post(url)
                    .header("authorization", bearer)
                    .content_type("application/json")
                    .config()
                    .timeout_global(Some(timeout))
                    .build()
                    .send(body)
            }
            None => http
                .get(url)
                .header("authorization", bearer)
                .config()
                .timeout_global(Some(timeout))
                .build()
                .call(),
        };
        let mut response = response.map_err(unreachable)?;
        let bytes = response
            .body_mut()
            .with_config()
            .limit(REPLY_BYTES)
            .read_to_vec()
            .map_err(unreachable)?;
        if response.status().is_success() {
            return Ok(bytes);
        }
        Err(serde_json::from_slice::<crate::web::Refused>(&bytes)
            .map_or_else(|_| unreachable(response.status()), |refused| refused.error))
    }
}
