// A child process, with what it has printed.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

export type Env = Record<string, string>;

export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  /** The exit code, once all output has been read. Null after a signal. */
  readonly exited: Promise<number | null>;
  private readonly output: Buffer[] = [];
  private readonly errors: Buffer[] = [];

  constructor(command: string, args: string[], cwd: string, env: Env) {
    this.child = spawn(command, args, { cwd, env });
    this.child.stdout.on("data", (chunk: Buffer) => this.output.push(chunk));
    this.child.stderr.on("data", (chunk: Buffer) => this.errors.push(chunk));
    // Tests kill programs that are being written to.
    this.child.stdin.on("error", () => {});
    this.exited = new Promise((resolve) => this.child.on("close", resolve));
  }

  get stdout(): string {
    return Buffer.concat(this.output).toString();
  }

  get stderr(): string {
    return Buffer.concat(this.errors).toString();
  }

  /** Gives it its input, and returns its output if it succeeds. */
  async finish(input = ""): Promise<string> {
    this.child.stdin.end(input);
    const code = await this.exited;
    if (code !== 0) {
      const command = this.child.spawnargs.join(" ");
      throw new Error(`${command} exited with ${code}:\n${this.stdout}${this.stderr}`);
    }
    return this.stdout.trim();
  }

  async kill(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    this.child.kill(signal);
    await this.exited;
  }
}

/** Marks a promise as one that a test may leave pending, and so leave to fail at teardown. */
export function abandonable<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
