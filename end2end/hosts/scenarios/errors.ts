// A model whose commands keep failing, each in its own way so that they are no loop.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Person, type Request } from "../harness/person.ts";
import { setUp } from "../harness/stage.ts";
import { assertPromptResumes, assertRunStops } from "../harness/stuck.ts";
import { serve } from "../harness/yourcall.ts";

const stage = await setUp("[timeouts]\nerrors = 5");
const { scratch, agent } = stage;
await serve(scratch);
const person = await Person.arrive(scratch);
await agent.prompt("Make the build pass.");

let attempts = 0;

function failing(): string {
  attempts += 1;
  return `sh build-${attempts}.sh`;
}

async function failFiveTimes(): Promise<void> {
  for (let failures = 0; failures < 5; failures++) await agent.run(failing());
}

async function streak(): Promise<Request> {
  await failFiveTimes();
  await agent.begin(agent.shell(failing()));
  return person.asked("errors");
}

test("a success ends a streak of five failures", async () => {
  await failFiveTimes();
  await agent.run("echo fine");
  await failFiveTimes();
  await agent.run("echo fine again");
  assert.doesNotMatch(await person.timeline(), /"errors"/);
});

test("the sixth failure shows the person the errors, and the model gets their help", async () => {
  const request = await streak();
  assert.match(JSON.stringify(request.evidence), new RegExp(`build-${attempts}\\.sh`));
  await person.answer(request, { action: "guide", text: "The script is called make.sh." });
  assert.match(await agent.news(), /\[GUIDANCE\].*The script is called make\.sh\./s);
});

test("with no answer the run ends and no later tool runs", async () => {
  await streak();
  await assertRunStops(stage, person);
});

test("a new prompt works again", () => assertPromptResumes(stage, person));
