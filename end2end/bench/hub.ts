// A running hub, and its HTTP API.

import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { expect } from "@playwright/test";
import type { Program } from "../support/program.ts";
import type { Rig } from "./programs.ts";

type Role = "agent" | "person";

export interface Asked {
  state: string;
  answer?: { text: string };
}

interface Entry {
  /** In an entry of activity. */
  calls?: number;
}

/** What /proc counts processor time in. */
const TICKS_A_SECOND = 100;

export class Hub {
  readonly url: string;
  private readonly rig: Rig;
  private readonly program: Program;
  private readonly tokens: Record<Role, string>;
  private readonly sockets = new Agent({ keepAlive: true, maxFreeSockets: 2000 });

  private constructor(rig: Rig, program: Program, tokens: Record<Role, string>) {
    this.url = rig.url;
    this.rig = rig;
    this.program = program;
    this.tokens = tokens;
  }

  static async start(rig: Rig): Promise<Hub> {
    const tokens = { agent: await rig.run("token", "--agent"), person: await rig.run("token") };
    const program = rig.start(["serve"]);
    const patience = { intervals: [10], timeout: 60_000 };
    await expect.poll(() => rig.hub()?.pid, patience).toBe(program.child.pid);
    return new Hub(rig, program, tokens);
  }

  async stop(): Promise<void> {
    await this.program.kill();
    this.sockets.destroy();
    this.rig.forgetHub();
  }

  /** Uses `node:http`, as `fetch` would cost more than the hub does. */
  call<T>(role: Role, method: string, path: string, json?: object): Promise<T> {
    const headers = { authorization: `Bearer ${this.tokens[role]}` };
    const options = { method, headers, agent: this.sockets };
    return new Promise((resolve, reject) => {
      const sent = request(`${this.url}/api/v1${path}`, options, (response) => {
        let body = "";
        response.setEncoding("utf8").on("error", reject);
        response.on("data", (chunk: string) => {
          body += chunk;
        });
        response.on("end", () => {
          if (response.statusCode === 200) resolve(JSON.parse(body));
          else reject(new Error(`${method} ${path}: ${response.statusCode} ${body}`));
        });
      });
      sent.on("error", reject).end(json && JSON.stringify(json));
    });
  }

  ask(room: string, id: string, summary: string): Promise<Asked> {
    const question = { id, room, kind: "question", summary, project: `/code/${room}` };
    return this.call("agent", "POST", "/requests", question);
  }

  /** Adds entries to a new room: questions and, between them, the messages that answer them. */
  async fill(room: string, entries: number): Promise<void> {
    // A message needs a room, and only a request makes one.
    for (const id of [`${room}-first`, `${room}-second`]) {
      await this.ask(room, id, "Ready when you are.");
      await this.call("agent", "DELETE", `/requests/${id}`);
    }
    for (let step = 2; step < entries; step += 2) {
      const text = `Good. Now look at case ${step}, and keep the public API as it is.`;
      await this.call("person", "POST", `/rooms/${room}/messages`, { text });
      const summary = `Case ${step} is **done**.\n\n- Changed \`src/case_${step}.rs\`\n- All tests pass\n\nWhat next?`;
      const { state } = await this.ask(room, `${room}-${step}`, summary);
      if (state !== "answered") throw new Error("A queued message did not answer a question.");
    }
  }

  async timeline(room: string): Promise<Entry[]> {
    const entries: Entry[] = [];
    let before = "";
    do {
      const path = `/rooms/${room}/timeline?limit=500${before}`;
      const page = await this.call<{ entries: Entry[]; next?: string }>("person", "GET", path);
      entries.push(...page.entries);
      before = page.next ? `&before=${page.next}` : "";
    } while (before);
    return entries;
  }

  peakBytes(): number {
    return Number(/VmHWM:\s*(\d+)/.exec(this.proc("status"))?.[1]) * 1024;
  }

  cpuSeconds(): number {
    const [user, system] = this.proc("stat").split(") ")[1].split(" ").slice(11);
    return (Number(user) + Number(system)) / TICKS_A_SECOND;
  }

  private proc(file: string): string {
    return readFileSync(`/proc/${this.program.child.pid}/${file}`, "utf8");
  }
}
