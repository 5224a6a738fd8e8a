// What a test can ask for. Each test has a machine, and so a hub, of its own.

import { test as base, expect } from "@playwright/test";
import { Editor } from "./agent.ts";
import { Chat } from "./chat.ts";
import { Claude } from "./claude.ts";
import { Complaints } from "./complaints.ts";
import { Loopback } from "./loopback.ts";
import { Machine } from "./machine.ts";

interface Fixtures {
  /** The text of `config.toml`. */
  config: string;
  machine: Machine;
  /** The first editor, whose process holds the hub. */
  agent: Editor;
  /** A signed-in tab at the inbox. */
  chat: Chat;
  /** A conversation that reports through hooks, already given a prompt and open in `chat`. */
  claude: Claude;
  /** Opens another tab of the same browser, where `chat` is. */
  newTab: () => Promise<Chat>;
  loopback: Loopback;
  complaints: Complaints;
}

export const test = base.extend<Fixtures>({
  config: ["", { option: true }],

  machine: async ({ config }, use, info) => {
    const machine = new Machine();
    machine.configure(config);
    await use(machine);
    const stderr = machine.programs.map((program) => program.stderr).join("");
    if (info.status !== info.expectedStatus) await info.attach("stderr", { body: stderr });
    await machine.dispose();
  },

  agent: async ({ machine }, use) => use(await Editor.open(machine)),

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from the pattern.
  complaints: async ({}, use) => use(new Complaints()),

  // biome-ignore lint/correctness/noEmptyPattern: as above.
  loopback: async ({}, use) => {
    const loopback = new Loopback();
    await use(loopback);
    loopback.dispose();
  },

  // Every test with a browser fails on a complaint. Naming the machine makes it outlive this check.
  context: async ({ context, complaints, machine: _ }, use) => {
    await complaints.listen(context);
    await use(context);
    expect(complaints.unexcused(), "console errors and CSP violations").toEqual([]);
  },

  chat: async ({ machine, agent: _, page }, use) => {
    const chat = new Chat(page);
    await chat.visit(await machine.run("url"));
    await use(chat);
  },

  claude: async ({ machine, chat }, use) => {
    const claude = new Claude(machine);
    await claude.prompt("Fix the checkout rounding.");
    await chat.enter();
    await use(claude);
  },

  newTab: async ({ chat, context }, use) => {
    await use(async () => {
      const tab = new Chat(await context.newPage());
      await tab.visit(chat.page.url());
      return tab;
    });
  },
});

export { expect };
