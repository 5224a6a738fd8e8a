//! A scratch machine, and the programs that a test runs on it.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{fs, sync::OnceLock};

pub const BINARY: &str = env!("CARGO_BIN_EXE_yourcall");

pub struct Machine {
    folder: tempfile::TempDir,
    token: OnceLock<String>,
}

/// Ends its process when dropped.
pub struct Running(pub Option<Child>);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn signal(pid: u32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
}

pub fn start(mut command: Command, input: impl AsRef<[u8]>) -> Running {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    Running(Some(child))
}

impl Running {
    pub fn pid(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    pub fn finish(mut self) -> Ran {
        let Output { status, stdout, stderr } = self.0.take().unwrap().wait_with_output().unwrap();
        Ran {
            code: status.code().unwrap_or(-1),
            out: String::from_utf8(stdout).unwrap(),
            err: String::from_utf8(stderr).unwrap(),
        }
    }

    /// A hook's reply, which is always one line of ASCII JSON with exit code 0.
    pub fn reply(self) -> Value {
        let Ran { code, out, err } = self.finish();
        assert!(code == 0 && out.is_ascii() && out.lines().count() == 1, "{code} {out} {err}");
        serde_json::from_str(&out).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.take().map(|mut child| child.kill().and_then(|()| child.wait()));
    }
}

impl Machine {
    pub fn new() -> Self {
        let machine = Self {
            folder: tempfile::Builder::new().prefix("a home ").tempdir().unwrap(),
            token: OnceLock::new(),
        };
        fs::create_dir(machine.path("project")).unwrap();
        machine
    }

    /// With a hub running, and the person's script present.
    pub fn with_hub(settings: &str) -> Self {
        let machine = Self::new();
        machine.write(".yourcall/config.toml", settings);
        assert_eq!(machine.run(&["url"]).err, "");
        machine.pending();
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap())
            .and_then(|()| fs::write(self.path(name), content))
            .unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn program(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments)
            .env_clear()
            .env("HOME", self.folder.path())
            .env("MCP_WEB_PORT", "0")
            .current_dir(self.path("project"));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(BINARY, arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        start(self.command(arguments), "").finish()
    }

    pub fn start_hook(&self, host: &str, event: &Value) -> Running {
        start(self.command(&["hook", host]), event.to_string())
    }

    pub fn hook(&self, host: &str, event: &Value) -> Value {
        self.start_hook(host, event).reply()
    }

    /// The address and process of the hub, while one holds the lock.
    pub fn hub(&self) -> Option<(String, u32)> {
        fs::File::open(self.path(".yourcall/ready.lock")).ok()?.try_lock_shared().err()?;
        let record: Value =
            serde_json::from_slice(&fs::read(self.path(".yourcall/hub.json")).ok()?).ok()?;
        Some((record["url"].as_str()?.to_owned(), record["pid"].as_u64()? as u32))
    }

    pub fn kill_hub(&self) {
        if let Some((_, pid)) = self.hub() {
            signal(pid, Signal::KILL);
            until("the hub ends", || self.hub().is_none_or(|(_, next)| next != pid).then_some(()));
        }
    }

    /// `route` is a method and a path under `/api/v1`. `None` if no hub answered.
    pub fn call(&self, token: &str, route: &str, body: &[u8]) -> Option<(u16, Value)> {
        let (method, path) = route.split_once(' ').unwrap();
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}/api/v1{path}", self.hub()?.0))
            .header("authorization", format!("Bearer {token}"));
        let agent: ureq::Agent =
            ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut response = if body.is_empty() {
            agent.run(request.body(()).unwrap())
        } else {
            agent.run(request.body(body).unwrap())
        }
        .ok()?;
        Some((response.status().as_u16(), response.body_mut().read_json().ok()?))
    }

    pub fn try_api(&self, route: &str, body: &Value) -> Option<(u16, Value)> {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.call(
            self.token.get_or_init(|| self.run(&["token"]).out.trim().to_owned()),
            route,
            body.as_bytes(),
        )
    }

    pub fn api(&self, route: &str, body: Value) -> (u16, Value) {
        self.try_api(route, &body).expect("the hub answers")
    }

    pub fn ok(&self, route: &str, body: Value) -> Value {
        let (status, result) = self.api(route, body);
        assert_eq!(status, 200, "{route}: {result}");
        result
    }

    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }

    pub fn pending(&self) -> Vec<Value> {
        self.get("/requests?state=pending")["requests"].as_array().unwrap().clone()
    }

    pub fn next_request(&self) -> Value {
        until("a request is pending", || self.hub().and_then(|_| self.pending().pop()))
    }

    /// Answers the next request, and returns it.
    pub fn answer(&self, answer: Value) -> Value {
        self.ok(
            &format!("POST /requests/{}/answer", self.next_request()["id"].as_str().unwrap()),
            answer,
        )
    }

    pub fn send(&self, room: &str, text: &str) {
        self.ok(&format!("POST /rooms/{room}/messages"), json!({ "text": text }));
    }

    /// A room's entries of one type, newest first.
    pub fn entries(&self, room: &str, kind: &str) -> Vec<Value> {
        self.get(&format!("/rooms/{room}/timeline"))["entries"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|entry| entry["type"] == kind)
            .cloned()
            .collect()
    }

    /// An event as Claude Code sends it.
    pub fn event(&self, room: &str, name: &str, command: &str) -> Value {
        json!({ "session_id": room, "cwd": self.path("project"), "hook_event_name": name, "prompt": "Fix it", "tool_name": "Bash", "tool_input": { "command": command } })
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.hub().into_iter().for_each(|(_, pid)| signal(pid, Signal::KILL));
    }
}

/// An MCP client on stdio.
pub struct Editor {
    pub process: Running,
    output: Lines<BufReader<ChildStdout>>,
}

impl Editor {
    pub fn start(mut command: Command) -> Option<Self> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut editor = Self {
            output: BufReader::new(child.stdout.take().unwrap()).lines(),
            process: Running(Some(child)),
        };
        let hello = json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        editor.write(json!({ "id": 0, "method": "initialize", "params": hello }))?;
        editor.result()?;
        editor.write(json!({ "method": "notifications/initialized" })).map(|()| editor)
    }

    pub fn write(&mut self, mut message: Value) -> Option<()> {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.process.0.as_mut()?.stdin.as_mut()?, "{message}").ok()
    }

    pub fn ask(&mut self, id: u32, room: &str) -> Option<()> {
        self.write(json!({ "id": id, "method": "tools/call", "params": { "name": "interactive_feedback", "arguments": { "summary": "Well?", "conversation_id": room } } }))
    }

    /// The text of the next result. `None` once the server has gone.
    pub fn result(&mut self) -> Option<String> {
        let message = self
            .output
            .by_ref()
            .map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok())
            .find(|message| message.get("id").is_some())?;
        Some(message["result"]["content"][0]["text"].as_str().unwrap_or_default().to_owned())
    }
}
