import { Editor, feedback } from "../support/agent.ts";
import { Chat } from "../support/chat.ts";
import { expect, test } from "../support/fixtures.ts";

const SSH = { SSH_CONNECTION: "192.0.2.1 50000 192.0.2.2 22" };
const WSL = { WSL_DISTRO_NAME: "Ubuntu" };
const WINDOWS_OPENERS = ["cmd.exe", "powershell.exe", "wslview"];
const IMPATIENT = "open_browser = true\n[timeouts]\nquestion = 2";

test.use({ config: "open_browser = true" });

test("with no tab, a question opens its room in the browser, signed in", async ({
  machine,
  page,
}) => {
  const opened = machine.fakeCommand("browser");
  const agent = await Editor.open(machine, { BROWSER: "browser" });
  const answer = agent.ask("Ready?", { conversation_id: "first" });
  await expect.poll(opened).toHaveLength(1);
  const chat = new Chat(page);
  await chat.visit(opened()[0]);
  await expect(page).toHaveURL(`${machine.url}/c/first/`);
  await chat.send("Yes");
  expect(await answer).toBe(feedback("Yes"));
});

test("the editor that asks opens the browser, not the hub's holder", async ({
  machine,
  agent: _,
}) => {
  const opened = machine.fakeCommand("browser");
  const second = await Editor.open(machine, { BROWSER: "browser" });
  second.call("request_approval", { action: "Deploy" });
  await expect.poll(opened).toEqual([expect.stringContaining(machine.url)]);
});

test("no browser opens while a tab is connected", async ({ machine, chat }) => {
  const opened = machine.fakeCommand("browser");
  const answer = (await Editor.open(machine, { BROWSER: "browser" })).ask("Ready?");
  await chat.attend();
  await chat.send("Yes");
  await answer;
  expect(opened()).toEqual([]);
});

test("no browser opens when that is switched off", async ({ machine }) => {
  machine.configure("open_browser = false\n[timeouts]\nquestion = 1");
  const opened = machine.fakeCommand("browser");
  const agent = await Editor.open(machine, { BROWSER: "browser" });
  expect(await agent.ask("Ready?")).toContain("TIMEOUT");
  expect(opened()).toEqual([]);
});

test("yourcall open signs a browser in", async ({ machine, agent: _, page }) => {
  const opened = machine.fakeCommand("browser");
  await machine.start(["open"], { BROWSER: "browser" }).finish();
  await expect.poll(opened).toHaveLength(1);
  await new Chat(page).visit(opened()[0]);
  await expect(page.getByText("Connect an agent")).toBeVisible();
  // Other users can read the link in the browser's command line.
  expect((await fetch(opened()[0], { redirect: "manual" })).status).toBe(401);
});

test("under WSL, each Windows opener is tried until one works", async ({ machine }) => {
  const tried = WINDOWS_OPENERS.map((name) => machine.fakeCommand(name, +(name !== "wslview")));
  (await Editor.open(machine, WSL)).ask("Ready?");
  const once = [expect.stringContaining(machine.url)];
  await expect.poll(() => tried.map((calls) => calls())).toEqual([once, once, once]);
});

for (const [where, env] of Object.entries({ SSH, WSL })) {
  test(`when no browser opens under ${where}, the agent is told the way in`, async ({
    machine,
  }) => {
    machine.configure(IMPATIENT);
    for (const name of WINDOWS_OPENERS) machine.fakeCommand(name, 1);
    const opened = machine.fakeCommand("xdg-open");
    const agent = await Editor.open(machine, env);
    const progress: string[] = [];
    const result = await agent.ask("Ready?", {}, { onprogress: (p) => progress.push(p.message) });
    for (const text of [result, progress.join(), agent.program.stderr]) {
      expect(text).toContain(machine.url);
      expect(text).toContain("yourcall url");
      expect(text).not.toContain("code=");
    }
    expect(opened()).toEqual([]);
  });
}
