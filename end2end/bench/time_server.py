"""Times one MCP server from its spawn to a milestone, and then kills it.

Reads {argv, env, cwd, until, question?} and prints {ms, bytes}: the time, and the
server's resident memory at that moment. `until` is one of:

  tools     the reply to `tools/list`
  health    yourcall's hub answers over HTTP
  question  `question.marker` can be read at `question.path`, after asking with
            `question.arguments`. `question.signIn`, if given, prints a sign-in link.
"""

import http.client
import json
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

PATIENCE_SECONDS = 60
POLL_SECONDS = 0.0005


class Server:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.cookie = ""
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            job["argv"], env=job["env"], cwd=job["cwd"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )

    def send(self, method: str, **fields: Any) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **fields}).encode() + b"\n")
        self.process.stdin.flush()

    def call(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self.send(method, id=method, params=params)
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == method:
                return message["result"]
        raise RuntimeError(f"{self.job['argv'][0]} exited before it answered {method}")

    def greet(self) -> None:
        client = {"name": "bench", "version": "1"}
        self.call("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send("notifications/initialized")

    def get(self, path: str) -> str:
        """The body, or nothing while the server does not listen."""
        connection = http.client.HTTPConnection("127.0.0.1", int(self.job["env"]["MCP_WEB_PORT"]))
        try:
            connection.request("GET", path, headers={"cookie": self.cookie})
            response = connection.getresponse()
            self.cookie = response.getheader("set-cookie", self.cookie).split(";")[0]
            return response.read().decode()
        except ConnectionRefusedError:
            return ""
        finally:
            connection.close()

    def wait_for(self, path: str, text: str) -> None:
        while text not in self.get(path):
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.job['argv'][0]} exited before {path} was ready")
            time.sleep(POLL_SECONDS)

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) * 1024


def tools(server: Server) -> None:
    server.greet()
    if not server.call("tools/list", {})["tools"]:
        raise RuntimeError("the server listed no tools")


def health(server: Server) -> None:
    server.wait_for("/api/v1/health", "version")


def question(server: Server) -> None:
    job, asked = server.job, server.job["question"]
    server.greet()
    server.send("tools/call", id="ask", params={"name": "interactive_feedback", "arguments": asked["arguments"]})
    if "signIn" in asked:
        # Any earlier, and the command would start a hub of its own.
        health(server)
        link = urlsplit(subprocess.check_output(asked["signIn"], env=job["env"], text=True).strip())
        server.get(f"{link.path}?{link.query}")
    server.wait_for(asked["path"], asked["marker"])


def give_up(*_: object) -> None:
    raise TimeoutError(f"the server was not ready in {PATIENCE_SECONDS} s")


def main() -> None:
    job = json.load(sys.stdin)
    milestones: dict[str, Callable[[Server], None]] = {"tools": tools, "health": health, "question": question}
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(PATIENCE_SECONDS)
    start = time.perf_counter()
    server = Server(job)
    try:
        milestones[job["until"]](server)
        elapsed = time.perf_counter() - start
        json.dump({"ms": elapsed * 1000, "bytes": server.resident_bytes()}, sys.stdout)
    finally:
        server.process.kill()
        server.process.wait()


main()
