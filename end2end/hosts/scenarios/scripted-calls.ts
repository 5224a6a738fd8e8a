// Codex with its default model, which calls tools from JavaScript instead of one by one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Person } from "../harness/person.ts";
import { write } from "../harness/scratch.ts";
import { setUp } from "../harness/stage.ts";
import type { Move } from "../harness/wire.ts";
import { mark, serve } from "../harness/yourcall.ts";

const { host, scratch, agent } = await setUp();
const settings = join(scratch.home, ".codex/config.toml");
write(settings, readFileSync(settings, "utf8").replace(/^model = .*\n/m, ""));
await serve(scratch);
const person = await Person.arrive(scratch);
await agent.prompt("Make some files.");

function script(cmd: string): Move {
  return { tool: "exec", input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` };
}

test("the policy denies a command inside a script", async () => {
  assert.match(await agent.play(script(mark("banned"))), /\[POLICY_DENIED\]/);
  assert.equal(scratch.marks("banned"), 0);
});

test("a command inside a script waits for approval, then runs once", async () => {
  await agent.begin(script(mark("held")));
  const request = await person.asked("approval");
  assert.equal(scratch.marks("held"), 0);
  await person.answer(request, { action: "approve" });
  await agent.news();
  assert.equal(scratch.marks("held"), 1);
});

test("a queued message arrives even if the script prints nothing", async () => {
  await person.send("Keep the old name too.");
  await agent.play({ tool: "exec", input: 'await tools.exec_command({ cmd: "echo quiet" })' });
  assert.equal(await agent.timesTold("Keep the old name too."), 1);
});

test("a question is a tool of its own, which no script can swallow the reply to", async () => {
  const probe = "text(typeof tools.mcp__yourcall__interactive_feedback)";
  assert.match(await agent.play({ tool: "exec", input: probe }), /undefined/);
  await agent.begin(host.yourcallTool("interactive_feedback", { summary: "Tabs or spaces?" }));
  await person.answer(await person.asked("question"), { action: "reply", text: "Four spaces." });
  assert.match(await agent.news(), /Four spaces\./);
  assert.equal(await agent.finish(), 0);
});
