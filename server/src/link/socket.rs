//! A short cut for the two reports around every tool call. HTTP would be a third of such a hook's time.
//! The socket is in the home, which only its owner can enter, so it needs no token.

use super::errand::{Heard, Report};
use crate::home::Home;
use crate::hub::Hub;
use app::model::Refusal;
use std::io::{BufRead, BufReader, Read, Result, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{sync::Arc, time::Duration};

const FILE: &str = "hub.sock";
/// A hook writes as soon as it connects. One that has been suspended must not hold up the rest.
const SENDER_TIME: Duration = Duration::from_millis(250);
const THREADS: usize = 2;

type Reply = std::result::Result<Heard, Refusal>;

fn write(mut stream: &UnixStream, value: &impl serde::Serialize) -> Result<()> {
    stream.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}

fn read<T: serde::de::DeserializeOwned>(stream: &UnixStream) -> Result<T> {
    let mut line = String::new();
    BufReader::new(stream.take(super::REPLY_BYTES)).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn limit(stream: &UnixStream, time: Duration) -> Result<()> {
    stream.set_read_timeout(Some(time)).and(stream.set_write_timeout(Some(time)))
}

/// Fails where a socket cannot be made, as under a very long path. Hooks then use HTTP.
pub fn serve(hub: &Arc<Hub>) -> Result<()> {
    let path = hub.home.path(FILE);
    let _ = std::fs::remove_file(&path);
    let listener = UnixListener::bind(path)?;
    for _ in 0..THREADS {
        let (hub, listener) = (hub.clone(), listener.try_clone()?);
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                if stream.and_then(|stream| answer(&hub, &stream)).is_err() {
                    // Out of file descriptors, `accept` fails at once, again and again.
                    std::thread::sleep(Duration::from_millis(10));
                }
            }
        });
    }
    Ok(())
}

fn answer(hub: &Hub, stream: &UnixStream) -> Result<()> {
    limit(stream, SENDER_TIME)?;
    hub.note_call(false);
    let mut written = None;
    let reply =
        hub.hear(read(stream)?, |heard| written = Some(write(stream, &Ok::<_, Refusal>(heard))));
    written.unwrap_or_else(|| write(stream, &reply))
}

/// `None` if nothing listens there.
pub fn send(home: &Home, report: &Report, timeout: Duration) -> Option<Reply> {
    let stream = UnixStream::connect(home.path(FILE)).ok()?;
    let reply =
        limit(&stream, timeout).and_then(|()| write(&stream, report)).and_then(|()| read(&stream));
    Some(reply.unwrap_or_else(|error| Err(super::unreachable(error))))
}
