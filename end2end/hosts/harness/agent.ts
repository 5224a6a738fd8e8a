// A real host with a scripted model behind it, which a test moves one tool call at a time.

import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import { claudeBinary, type Host, type Launch } from "./hosts.ts";
import { type Cue, Model } from "./model.ts";
import { hookUnder } from "./processes.ts";
import { type Environment, hasEnded, type Scratch } from "./scratch.ts";
import { until } from "./wait.ts";
import type { Move } from "./wire.ts";

export class Agent {
  private process: ChildProcess | undefined;
  private commands = 0;

  private constructor(
    private readonly host: Host,
    private readonly scratch: Scratch,
    private readonly model: Model,
    private readonly env: Environment,
  ) {}

  static async create(host: Host, scratch: Scratch): Promise<Agent> {
    const model = new Model(host.wire, join(scratch.root, "model.log"));
    return new Agent(host, scratch, model, host.configure(scratch, await model.listen()));
  }

  /** Starts the host without a terminal, and waits until it turns to the model. */
  async prompt(prompt: string, options: Partial<Launch> = {}): Promise<void> {
    const command = this.host.command({ prompt, resume: false, guarded: false, ...options });
    this.process = this.scratch.start("host", command, this.env);
    await this.cue();
  }

  /** Starts Claude Code's terminal interface, on a pseudo-terminal that `script` provides. */
  async promptInTerminal(prompt: string): Promise<void> {
    const line = 'stty cols 160 rows 50; exec "$CLAUDE" "$FIRST_PROMPT"';
    const env = { ...this.env, TERM: "xterm", CLAUDE: claudeBinary(), FIRST_PROMPT: prompt };
    const command = ["script", "--quiet", "--flush", "--command", line, "/dev/null"];
    this.process = this.scratch.start("host", command, env, "pipe");
    await this.cue();
  }

  press(keys: string): void {
    this.running().stdin?.write(keys);
  }

  /** The process id of the hook that is holding a call. */
  hook(): Promise<number> {
    const { pid } = this.running();
    return until("a hook to be running", () => pid !== undefined && hookUnder(pid));
  }

  /** Makes a move, without waiting for what comes of it. */
  async begin(move: Move): Promise<void> {
    (await this.cue()).answer(move);
  }

  /** Makes a move, and returns what the model is told next. */
  async play(move: Move): Promise<string> {
    await this.begin(move);
    return this.news();
  }

  /** A shell call. Its description differs each time, as a real model's does. */
  shell(command: string): Move {
    this.commands += 1;
    return this.host.shell(command, `Step ${this.commands}`);
  }

  run(command: string): Promise<string> {
    return this.play(this.shell(command));
  }

  /** What the model has been told since its last move. */
  async news(): Promise<string> {
    return (await this.cue()).news;
  }

  /** How often `text` occurs in all that the model has been told. */
  async timesTold(text: string): Promise<number> {
    return (await this.cue()).history.split(text).length - 1;
  }

  /** Waits for the host to turn to the model, or to exit, which gives `undefined`. */
  async newsOrExit(): Promise<string | undefined> {
    const host = this.running();
    await until("the host to ask the model or exit", () => hasEnded(host) || this.model.cue);
    return hasEnded(host) ? undefined : this.model.cue?.news;
  }

  /** Ends the turn and returns the host's exit code. Fails if something keeps the turn going. */
  async finish(say = "Finished."): Promise<number | null> {
    await this.begin({ say });
    const news = await this.newsOrExit();
    if (news !== undefined) throw new Error(`The turn went on with:\n${news}`);
    return this.running().exitCode;
  }

  close(): void {
    this.model.close();
  }

  private running(): ChildProcess {
    if (!this.process) throw new Error("The host has not been given a prompt yet.");
    return this.process;
  }

  private cue(): Promise<Cue> {
    return until("the host to ask the model", () => {
      if (!hasEnded(this.running())) return this.model.cue;
      throw new Error(`The host exited early:\n${this.scratch.log("host").slice(-1500)}`);
    });
  }
}
