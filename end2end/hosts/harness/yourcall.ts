// The binary under test, as a person would configure and start it.

import type { ChildProcess } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { given, type Scratch, write } from "./scratch.ts";
import { until } from "./wait.ts";

export const BINARY = given("YOURCALL_BIN");

export const HELD_REASON = "The tests hold this command.";
export const BANNED_REASON = "The tests ban this command.";

/** Marks two harmless commands, so that no test needs a dangerous one. */
const RULES = `
[[rule]]
name = "test-held"
verdict = "ask"
reason = "${HELD_REASON}"
command = "mktemp held*"

[[rule]]
name = "test-banned"
verdict = "deny"
reason = "${BANNED_REASON}"
command = "mktemp banned*"
`;

/** A command that leaves one more file named `<name>.*` each time that it runs. */
export function mark(name: string): string {
  return `mktemp ${name}.XXXXXX`;
}

export function configure(scratch: Scratch, settings = ""): void {
  const folder = join(scratch.home, ".yourcall");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  write(join(folder, "config.toml"), `open_browser = false\n${settings}\n${RULES}`);
}

export interface HubRecord {
  url: string;
  pid: number;
}

/** Waits for a hub that answers, whichever process holds it. */
export function hubOf(scratch: Scratch): Promise<HubRecord> {
  const record = join(scratch.home, ".yourcall/hub.json");
  return until("a hub", async () => {
    if (!existsSync(record)) return undefined;
    const hub: HubRecord = JSON.parse(readFileSync(record, "utf8"));
    const health = await fetch(new URL("/api/v1/health", hub.url)).catch(() => undefined);
    return health?.ok && hub;
  });
}

export async function serve(scratch: Scratch): Promise<ChildProcess> {
  const hub = scratch.start("hub", [BINARY, "serve"]);
  await hubOf(scratch);
  return hub;
}

/** Saves the agent token of the hub in `hub` inside `agent`, and returns the settings that use it. */
export async function remoteSettings(hub: Scratch, agent: Scratch): Promise<string> {
  const file = join(agent.home, "hub-token");
  write(file, hub.run([BINARY, "token", "--agent"]));
  return `hub_url = "${(await hubOf(hub)).url}"\nhub_token_file = "${file}"`;
}
