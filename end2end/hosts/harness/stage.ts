// What a scenario starts from: a scratch home in which `yourcall setup` has run for the chosen host.

import { after } from "node:test";
import { Agent } from "./agent.ts";
import { chosenHost, type Host } from "./hosts.ts";
import { Scratch } from "./scratch.ts";
import { BINARY, configure } from "./yourcall.ts";

export interface Stage {
  host: Host;
  scratch: Scratch;
  agent: Agent;
}

/** `settings` go into `config.toml`, and `flags` to `yourcall setup`. */
export async function setUp(settings = "", ...flags: string[]): Promise<Stage> {
  const host = chosenHost();
  const scratch = new Scratch("agent");
  const agent = await Agent.create(host, scratch);
  after(() => {
    agent.close();
    scratch.close();
  });
  configure(scratch, settings);
  scratch.run([BINARY, "setup", host.name, ...flags]);
  return { host, scratch, agent };
}
