// A host with nobody at the page, and then with the binary deleted from under it.

import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setUp } from "../harness/stage.ts";
import { BINARY, HELD_REASON, mark } from "../harness/yourcall.ts";

const { host, scratch, agent } = await setUp();
const moved = join(scratch.root, "my tools/yourcall");
cpSync(BINARY, moved);
scratch.run([moved, "setup", host.name]);
await agent.prompt("Make some files.");

test("hooks work from a path with a space in it", async () => {
  assert.match(await agent.run(mark("banned")), /\[POLICY_DENIED\]/);
  assert.equal(scratch.marks("banned"), 0);
});

test("a command that nobody can be asked about is refused without waiting", async () => {
  const news = await agent.run(mark("held"));
  // Claude Code is handed the question, and refuses because it has no terminal to ask in.
  assert.ok(news.includes(host.name === "claude" ? HELD_REASON : "yourcall url"), news);
  assert.equal(scratch.marks("held"), 0);
});

test("a deleted binary does not block the host's tools", async () => {
  rmSync(moved);
  await agent.run(mark("banned"));
  assert.equal(scratch.marks("banned"), 1);
  assert.equal(await agent.finish(), 0);
});
