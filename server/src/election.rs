//! One hub per user. Whoever holds `hub.lock` runs it, and also holds `ready.lock`
//! once `hub.json` names the address that it listens on.

use crate::config::Config;
use crate::home::{Home, Role};
use crate::hub::Hub;
use crate::link::Link;
use crate::process::{self, tell};
use anyhow::{Context, Result};
use app::model::{Code, Refusal};
use serde::{Deserialize, Serialize};
use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Read};
use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use tokio::runtime::Handle;

const RECORD: &str = "hub.json";
const PORTS_TRIED: u16 = 100;

#[derive(Serialize, Deserialize)]
pub struct Holder {
    pub url: String,
    pub pid: u32,
}

/// The right to run the hub.
pub struct Seat {
    lock: File,
    /// Another process had it just before.
    inherited: bool,
}

fn recorded(home: &Home) -> Option<Holder> {
    serde_json::from_slice(&std::fs::read(home.path(RECORD)).ok()?).ok()
}

/// The running hub. A record whose lock is free is never trusted: another program may have its port by now.
pub fn holder(home: &Home) -> Option<Holder> {
    let ready = File::open(home.path("ready.lock")).ok()?;
    matches!(ready.try_lock_shared(), Err(TryLockError::WouldBlock)).then(|| recorded(home))?
}

fn lock_file(home: &Home, name: &str) -> Result<File> {
    let path = home.path(name);
    File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(&path)
        .with_context(|| format!("cannot write {}", path.display()))
}

impl Seat {
    /// Blocks until no other process holds the hub.
    pub fn take(home: &Home) -> Result<Self> {
        home.create()?;
        let lock = lock_file(home, "hub.lock")?;
        let inherited = lock.try_lock().is_err();
        if inherited {
            lock.lock()?;
        }
        Ok(Self { lock, inherited })
    }

    /// Runs the hub for the rest of this process's life.
    pub fn start(self, home: &Home, runtime: Handle) -> Result<Arc<Hub>> {
        let (host, port) = Config::load(home).address()?;
        let listener = self.listen(home, &host, port)?;
        home.token(Role::Agent).and(home.token(Role::Person))?;
        let url = local_url(listener.local_addr()?);
        let hub = Hub::open(home.clone(), url.clone(), runtime)?;
        crate::web::serve(hub.clone(), listener)?;
        #[cfg(unix)]
        crate::link::socket::serve(&hub).unwrap_or_else(process::debug);
        let record = serde_json::to_vec(&Holder { url: url.clone(), pid: std::process::id() })?;
        // No reader looks until the second lock is held. Writing over the old record needs no free space.
        let mut file =
            File::options().create(true).truncate(false).write(true).open(home.path(RECORD))?;
        std::io::Write::write_all(&mut file, &record)
            .and_then(|()| file.set_len(record.len() as u64))
            .with_context(|| format!("cannot write {RECORD}"))?;
        let _ = std::fs::remove_file(home.path(crate::hook::SLOW_MARK));
        let ready = lock_file(home, "ready.lock")?;
        ready.lock()?;
        process::debug(format_args!("holding the hub at {url}"));
        std::mem::forget((self.lock, ready));
        Ok(hub)
    }

    fn listen(&self, home: &Home, host: &str, port: u16) -> Result<TcpListener> {
        let bind = |port: u16| TcpListener::bind((host.trim_matches(['[', ']']), port));
        let last =
            recorded(home).and_then(|holder| holder.url.rsplit(':').next()?.parse::<u16>().ok());
        if let Some(last) = last.filter(|_| self.inherited || port == 0) {
            // A process that is exiting may let go of its lock a moment before its port.
            for _ in 0..if self.inherited { 50 } else { 1 } {
                match bind(last) {
                    Ok(listener) => return Ok(listener),
                    Err(_) => std::thread::sleep(Duration::from_millis(10)),
                }
            }
        }
        let mut ports = (port..=port.saturating_add(PORTS_TRIED)).chain([0]).map(bind);
        let listener = ports
            .find(|bound| !matches!(bound, Err(error) if error.kind() == ErrorKind::AddrInUse))
            .context("no port is free")?;
        let listener = listener.with_context(|| {
            format!("cannot listen on `{host}`, port {port}. Check `host` and MCP_WEB_HOST")
        })?;
        let taken = listener.local_addr()?.port();
        if port != 0 && taken != port {
            tell(format_args!("another program has port {port}, so the hub is on port {taken}."));
        }
        Ok(listener)
    }
}

fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() || cfg!(unix) {
            [127, 0, 0, 1].into()
        } else {
            std::net::Ipv6Addr::LOCALHOST.into()
        });
    }
    format!("http://{address}")
}

/// Waits for the hub in the background, and runs it in this process when its turn comes.
pub fn stand(link: Arc<Link>, runtime: Handle) {
    link.candidacy.get_or_init(Mutex::default);
    std::thread::spawn(move || {
        while link.local.get().is_none() {
            let started =
                Seat::take(&link.home).and_then(|seat| seat.start(&link.home, runtime.clone()));
            let failure =
                started.map(|hub| link.local.set(hub)).err().map(|error| format!("{error:#}"));
            let known = link.candidacy.get().and_then(|last| {
                std::mem::replace(
                    &mut *last.lock().unwrap_or_else(PoisonError::into_inner),
                    failure.clone(),
                )
            });
            if let Some(failure) = failure {
                if known.is_none() {
                    tell(cannot_start(&failure));
                }
                std::thread::sleep(Duration::from_secs(2));
            }
        }
    });
}

pub fn cannot_start(cause: &str) -> Refusal {
    Refusal::new(Code::Storage, format!("The yourcall hub cannot start: {cause}"))
}

fn spawn(home: &Home, stderr: Stdio) -> std::io::Result<Child> {
    let mut command = Command::new(process::program()?);
    command
        .arg("--home")
        .arg(home.folder())
        .args(["serve", "--detached"])
        .current_dir(home.folder());
    process::detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr)).spawn()
}

/// Starts a hub that outlives this process, and waits until some hub is ready.
pub fn start_detached(home: &Home, patience: Duration) -> Result<(), Refusal> {
    home.create().map_err(|error| cannot_start(&format!("{error:#}")))?;
    let mut child =
        spawn(home, Stdio::piped()).map_err(|error| cannot_start(&error.to_string()))?;
    let start = Instant::now();
    while holder(home).is_none() && start.elapsed() < patience.max(Duration::from_secs(5)) {
        if child.try_wait().is_ok_and(|status| status.is_some()) && holder(home).is_none() {
            let mut said = String::new();
            child.stderr.take().map(|mut stderr| stderr.read_to_string(&mut said));
            return Err(cannot_start(said.trim().trim_start_matches("yourcall: ")));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// Keeps the page alive for a tab that is open when the holder exits.
pub fn hand_over(link: &Link) {
    if link.local.get().is_some_and(|hub| hub.has_tab() || hub.expects_tab()) {
        let _ = spawn(&link.home, Stdio::null());
    }
}
