// An agent on another machine, which knows only the hub's address and the agent token.

import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { assertIsSketch, imagePathIn, SKETCH } from "../harness/image.ts";
import { callTool } from "../harness/mcp.ts";
import { HUB_ADDRESS, secondMachine, tlsProxy } from "../harness/network.ts";
import { Person } from "../harness/person.ts";
import { type Environment, Scratch } from "../harness/scratch.ts";
import { BINARY, configure, hubOf, mark, serve } from "../harness/yourcall.ts";

const ROOM = "far-away";

const hub = new Scratch("hub");
const remote = new Scratch("agent");
configure(hub, 'host = "0.0.0.0"');
configure(remote);
await serve(hub);
const person = await Person.arrive(hub);
const { port } = new URL((await hubOf(hub)).url);
const there = await secondMachine(remote);
const proxy = await tlsProxy(hub, port);
const YOURCALL_TOKEN = hub.run([BINARY, "token", "--agent"]);
after(() => {
  proxy.server.close();
  hub.close();
  remote.close();
});

function yourcall(env: Environment, ...args: string[]): ChildProcessWithoutNullStreams {
  const [program = "", ...words] = [...there, BINARY, ...args];
  return spawn(program, words, { cwd: remote.project, env: { ...remote.env, ...env } });
}

/** Runs the hook as Claude Code does around a shell command, and returns the fields of its reply. */
async function hook(
  env: Environment,
  event: string,
  command: string,
): Promise<Record<string, string>> {
  const child = yourcall(env, "hook", "claude");
  child.stdin.end(
    JSON.stringify({
      hook_event_name: event,
      session_id: ROOM,
      cwd: remote.project,
      tool_name: "Bash",
      tool_input: { command },
      tool_use_id: randomUUID(),
    }),
  );
  return JSON.parse((await text(child.stdout)) || "{}").hookSpecificOutput ?? {};
}

const routes: Record<string, Environment> = {
  HTTP: { YOURCALL_URL: `http://${HUB_ADDRESS}:${port}`, YOURCALL_TOKEN },
  HTTPS: { YOURCALL_URL: proxy.url, YOURCALL_TOKEN, SSL_CERT_FILE: proxy.authority },
};

for (const [route, env] of Object.entries(routes)) {
  test(`a question over ${route} gets its reply, with the image`, async () => {
    const input = { summary: `Which layout, over ${route}?`, conversation_id: ROOM };
    const result = callTool(yourcall(env), "interactive_feedback", input);
    assert.equal((await person.asked("question")).summary, input.summary);
    await person.sendImage("This one.", SKETCH);
    const { content } = await result;
    assert.match(content[0]?.text ?? "", /This one\./);
    const image = content.find((item) => item.type === "image");
    assertIsSketch(Buffer.from(image?.data ?? "", "base64"));
  });

  test(`a hook over ${route} delivers a message once, with its image on the agent's machine`, async () => {
    await person.sendImage("Match this sketch.", SKETCH);
    const { additionalContext = "" } = await hook(env, "PostToolUse", `echo ${route}`);
    assert.match(additionalContext, /Match this sketch\./);
    const path = imagePathIn(additionalContext);
    assert.ok(path.startsWith(remote.root), path);
    assertIsSketch(readFileSync(path));
    assert.deepEqual(await hook(env, "PostToolUse", `echo ${route} again`), {});
  });

  test(`a hook over ${route} holds a command until the person approves`, async () => {
    const reply = hook(env, "PreToolUse", mark("held"));
    await person.answer(await person.asked("approval"), { action: "approve" });
    assert.equal((await reply).permissionDecision, "allow");
  });
}

test("a certificate that nobody vouches for gets no message", async () => {
  await person.send("For trusted ears only.");
  const untrusting = { YOURCALL_URL: proxy.url, YOURCALL_TOKEN };
  assert.deepEqual(await hook(untrusting, "PostToolUse", "echo untrusted"), {});
  assert.equal((await person.room()).queued, 1);
});

test("the agent's machine never starts a hub of its own", () => {
  assert.equal(existsSync(join(remote.home, ".yourcall/hub.json")), false);
});
