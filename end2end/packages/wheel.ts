// The Python wheel, run by the real uvx.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "../support/machine.ts";
import { download } from "./dist.ts";
import { type Launch, runQuestion } from "./question.ts";

const WHERE = "import shutil; print(shutil.which('yourcall'))";

/** Runs a program of the wheel's environment, with uv's cache in the scratch home. */
function uvx(machine: Machine, repo: string): Launch {
  const tools = execFileSync(join(repo, "scripts/python-tools.sh"), { encoding: "utf8" }).trim();
  const env = { UV_OFFLINE: "1", UV_PYTHON: join(tools, "python") };
  const wheel = download(machine, repo, ".whl");
  return (...args) => machine.spawn(join(tools, "uvx"), ["--from", wheel, ...args], env);
}

export async function wheel(machine: Machine, repo: string): Promise<void> {
  const run = uvx(machine, repo);
  const binary = await run("python", "-c", WHERE).finish();
  assert.ok(binary.startsWith(machine.home), `uvx found ${binary}`);
  await runQuestion(machine, (...args) => run("yourcall", ...args), binary);
}

/** What `setup` registers through uvx must still work when uv's cache has been cleared. */
export async function setup(machine: Machine, repo: string): Promise<void> {
  await uvx(machine, repo)("yourcall", "setup", "claude").finish();
  const cache = join(machine.home, ".cache", "uv");
  assert.ok(existsSync(cache), "uv keeps its cache somewhere else");
  rmSync(cache, { recursive: true });
  const read = (path: string): string => readFileSync(join(machine.home, path), "utf8");

  // The hook of a deleted binary also exits with 0, so only a denial shows that it ran.
  const [hook] = JSON.parse(read(".claude/settings.json")).hooks.PreToolUse[0].hooks;
  machine.configure(
    '[[rule]]\nname = "marked"\nverdict = "deny"\nreason = "A test"\ncommand = "touch marked"',
  );
  const event = {
    session_id: "setup",
    hook_event_name: "PreToolUse",
    cwd: machine.project(),
    tool_name: "Bash",
    tool_input: { command: "touch marked" },
  };
  const reply = await machine.spawn("sh", ["-c", hook.command]).finish(JSON.stringify(event));
  assert.equal(JSON.parse(reply).hookSpecificOutput?.permissionDecision, "deny");

  const { command, args } = JSON.parse(read(".claude.json")).mcpServers.yourcall;
  const launch: Launch = (...given) => machine.spawn(command, given.length > 0 ? given : args);
  await runQuestion(machine, launch, command);
}
