// One person's computer: a scratch home, and the yourcall processes that run in it.

import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type Env, Program } from "./program.ts";

export const PROJECT = "shop-api";

export function binary(): string {
  const path = process.env.YOURCALL_BIN;
  if (!path || !fs.existsSync(path)) {
    throw new Error("Set YOURCALL_BIN to a built yourcall, or run `./dev test`.");
  }
  return resolve(path);
}

export class Machine {
  readonly home: string = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "yourcall-")));
  readonly data: string = join(this.home, ".yourcall");
  readonly env: Env = {
    HOME: this.home,
    TMPDIR: this.folder("tmp"),
    YOURCALL_HOME: this.data,
    MCP_WEB_PORT: "0",
    LANG: "en_US.UTF-8",
    PATH: [this.folder("bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
  };
  readonly programs: Program[] = [];
  private disposed = false;

  constructor() {
    fs.mkdirSync(this.data, { mode: 0o700 });
    this.configure("");
  }

  folder(...parts: string[]): string {
    const path = join(this.home, ...parts);
    fs.mkdirSync(path, { recursive: true });
    return path;
  }

  project(name: string = PROJECT): string {
    return this.folder("code", name);
  }

  /** Replaces the settings. No browser opens unless they say so. */
  configure(toml: string): void {
    const path = join(this.data, "config.toml");
    const quiet = toml.includes("open_browser") ? "" : "open_browser = false\n";
    fs.writeFileSync(`${path}.new`, `${quiet}${toml}\n`);
    fs.renameSync(`${path}.new`, path);
  }

  spawn(command: string, args: string[], env: Env = {}): Program {
    if (this.disposed) throw new Error("The test is over.");
    const program = new Program(command, args, this.project(), { ...this.env, ...env });
    this.programs.push(program);
    return program;
  }

  start(args: string[], env: Env = {}): Program {
    return this.spawn(binary(), args, env);
  }

  run(...args: string[]): Promise<string> {
    return this.start(args).finish();
  }

  /** The hub as it last recorded itself. */
  hub(): { url: string; pid: number } | undefined {
    try {
      return JSON.parse(fs.readFileSync(join(this.data, "hub.json"), "utf8"));
    } catch {
      // Not there yet, or half written.
      return undefined;
    }
  }

  get url(): string {
    const hub = this.hub();
    if (!hub) throw new Error("No hub has started on this machine.");
    return new URL(hub.url).origin;
  }

  /** Puts a command on PATH that only notes its arguments, and returns a reader of the notes. */
  fakeCommand(name: string, exitCode = 0): () => string[] {
    const log = join(this.folder("bin"), `${name}.log`);
    const script = `#!/bin/sh\necho "$*" >> '${log}'\nexit ${exitCode}\n`;
    fs.writeFileSync(log, "");
    fs.writeFileSync(join(this.folder("bin"), name), script, { mode: 0o755 });
    return () => fs.readFileSync(log, "utf8").split("\n").filter(Boolean);
  }

  /** The files under a folder of yourcall's home. */
  files(folder = "."): string[] {
    const root = join(this.data, folder);
    const names = fs.existsSync(root) ? fs.readdirSync(root, { recursive: true }) : [];
    const paths = names.map((name) => join(root, name.toString()));
    return paths.filter((path) => fs.statSync(path, { throwIfNoEntry: false })?.isFile());
  }

  /** Ends what was started here, and a detached hub that any of it started. */
  async dispose(): Promise<void> {
    this.disposed = true;
    // The holder goes last, or whatever was waiting on it would start another hub.
    const holder = this.programs.find((program) => program.child.pid === this.hub()?.pid);
    await Promise.all(this.programs.filter((one) => one !== holder).map((one) => one.kill()));
    await holder?.kill();
    const hub = this.hub();
    if (hub && !this.programs.some((program) => program.child.pid === hub.pid)) {
      try {
        process.kill(hub.pid, "SIGKILL");
      } catch {
        // It has already gone.
      }
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
