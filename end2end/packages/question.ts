// What every package must do, however it was installed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { Editor, feedback } from "../support/agent.ts";
import type { Machine } from "../support/machine.ts";
import type { Program } from "../support/program.ts";

export type Launch = (...args: string[]) => Program;

const QUESTION = "Did the package arrive whole?";
const ANSWER = "Yes, every byte.";
const ROOM = "packages";

async function signIn(launch: Launch): Promise<Record<string, string>> {
  const response = await fetch(await launch("url").finish(), { redirect: "manual" });
  return { cookie: response.headers.getSetCookie()[0].split(";")[0] };
}

/** Each script that the page loads must be served, and be part of the hub's own file. */
async function checkScripts(machine: Machine, html: string, binary: string): Promise<void> {
  const folder = /src="([^"]+)\/start\.js"/.exec(html)?.[1];
  assert.ok(folder, "the page loads no script: was it built without the WASM target?");
  const program = readFileSync(binary);
  for (const name of ["start.js", "yourcall.js", "yourcall.wasm"]) {
    const response: Response = await fetch(`${machine.url}${folder}/${name}`);
    const bytes = Buffer.from(await response.arrayBuffer());
    assert.ok(response.ok && bytes.length > 0, `${name} is not served`);
    assert.ok(program.includes(bytes), `${name} does not come from inside the binary`);
    if (name.endsWith(".wasm")) await WebAssembly.compile(bytes);
  }
}

/** Asks over MCP, reads the question on the page, and answers it through the API. */
export async function runQuestion(machine: Machine, launch: Launch, binary: string): Promise<void> {
  const editor = await new Editor(launch()).connect();
  const reply = editor.ask(QUESTION, { conversation_id: ROOM, timeout: 60 });
  await expect.poll(() => machine.hub(), { timeout: 30_000 }).toBeDefined();

  const browser = { headers: await signIn(launch) };
  const page = async (): Promise<string> =>
    (await fetch(`${machine.url}/c/${ROOM}/`, browser)).text();
  await expect.poll(page, { timeout: 30_000 }).toContain(QUESTION);
  await checkScripts(machine, await page(), binary);

  const headers = { authorization: `Bearer ${await launch("token").finish()}` };
  const pending = await fetch(`${machine.url}/api/v1/requests`, { headers });
  const [{ id }] = (await pending.json()).requests;
  const body = JSON.stringify({ action: "reply", text: ANSWER });
  await fetch(`${machine.url}/api/v1/requests/${id}/answer`, { method: "POST", headers, body });
  assert.equal(await reply, feedback(ANSWER));
  assert.equal(await editor.quit(), 0);
}
