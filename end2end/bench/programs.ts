// Where yourcall and its peers are, and a scratch home to run them in.

import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { Machine } from "../support/machine.ts";
import type { Env, Program } from "../support/program.ts";

export interface Command {
  argv: string[];
  env: Env;
  cwd: string;
}

function located(variable: string, path = ""): string {
  const base = process.env[variable];
  const found = base && resolve(process.env.CALLED_FROM ?? ".", base, path);
  if (!found || !existsSync(found)) throw new Error(`Set ${variable}, or run \`./dev bench\`.`);
  return found;
}

export function python(): string {
  return located("PEERS", "python/bin/python");
}

/** A scratch home whose commands are run by a stopwatch. */
export class Rig extends Machine {
  yourcall(...args: string[]): Command {
    return this.command([located("YOURCALL_BIN"), ...args]);
  }

  feedbackServer(): Command {
    return this.peer([located("PEERS", "python/bin/gl-mcp-feedback")]);
  }

  feedbackHook(): Command {
    const script = "python/lib/python3.12/site-packages/mcp_feedback_enhanced/hooks/gl-feedback.py";
    return this.peer([python(), located("PEERS", script), "post"]);
  }

  safetyNet(): Command {
    const script = located("PEERS", "node_modules/.bin/cc-safety-net");
    return this.peer([process.execPath, script, "hook", "--claude-code"]);
  }

  emptyProcess(): Command {
    return this.command(["/bin/true"]);
  }

  override start(args: string[], env: Env = {}): Program {
    return this.spawn(located("YOURCALL_BIN"), args, env);
  }

  /** Drops the record of a hub that is known to be dead, so that its pid is never signalled. */
  forgetHub(): void {
    rmSync(join(this.data, "hub.json"), { force: true });
  }

  private command(argv: string[], env: Env = {}): Command {
    return { argv, env: { ...this.env, ...env }, cwd: this.project() };
  }

  /** Outside its test mode, gl-mcp-feedback may end whatever holds its port. */
  private peer(argv: string[]): Command {
    const quiet = { BROWSER: "true", FASTMCP_CHECK_FOR_UPDATES: "off" };
    return this.command(argv, { MCP_TEST_MODE: "true", ...quiet });
  }
}

export async function withRig<T>(use: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = new Rig();
  try {
    return await use(rig);
  } finally {
    await rig.dispose();
  }
}
