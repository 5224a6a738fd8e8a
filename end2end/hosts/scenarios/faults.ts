// A hook that cannot finish holding a call. Every host would run the tool if the hook just died.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Person } from "../harness/person.ts";
import { kill, Scratch } from "../harness/scratch.ts";
import { setUp } from "../harness/stage.ts";
import { until } from "../harness/wait.ts";
import { configure, mark, remoteSettings, serve } from "../harness/yourcall.ts";

// The hub has a home of its own, so that none of the agent's processes can take it over.
const elsewhere = new Scratch("hub");
after(() => elsewhere.close());
configure(elsewhere, "[timeouts]\napproval = 10");
let hub = await serve(elsewhere);

const { scratch, agent } = await setUp();
configure(scratch, await remoteSettings(elsewhere, scratch));
const person = await Person.arrive(elsewhere);
await agent.prompt("Make some files.");

test("a hook that is terminated while holding a command denies it", async () => {
  await agent.begin(agent.shell(mark("held-terminated")));
  await person.asked("approval");
  process.kill(await agent.hook(), "SIGTERM");
  assert.match(await agent.news(), /\[APPROVAL_DENIED\]/);
  assert.equal(scratch.marks("held-terminated"), 0);
  await until("the card to go", async () => (await person.pending()).length === 0);
});

test("a held command outlasts a restart of the hub, and runs once when approved", async () => {
  await agent.begin(agent.shell(mark("held-restarted")));
  const request = await person.asked("approval");
  await kill(hub);
  hub = await serve(elsewhere);
  await person.answer(request, { action: "approve" });
  await agent.news();
  assert.equal(scratch.marks("held-restarted"), 1);
});

test("a hook whose hub dies for good denies the command at its deadline", async () => {
  await agent.begin(agent.shell(mark("held-orphaned")));
  await person.asked("approval");
  await kill(hub);
  assert.match(await agent.news(), /\[APPROVAL_DENIED\]/);
  assert.equal(scratch.marks("held-orphaned"), 0);
});

test("with no hub, ordinary work goes on and the policy still denies", async () => {
  await agent.run(mark("plain"));
  assert.equal(scratch.marks("plain"), 1);
  assert.match(await agent.run(mark("banned")), /\[POLICY_DENIED\]/);
  assert.equal(scratch.marks("banned"), 0);
  assert.equal(await agent.finish(), 0);
});
