import { Editor, feedback } from "../support/agent.ts";
import { Chat } from "../support/chat.ts";
import { HUB_AWAY } from "../support/complaints.ts";
import { expect, test } from "../support/fixtures.ts";
import { via } from "../support/loopback.ts";

test("a second editor joins the first one's hub", async ({ machine, agent, chat }) => {
  const hub = machine.hub();
  const second = await Editor.open(machine);
  const answer = second.ask("From the second window?");
  await chat.attend();
  await chat.send("Heard");
  expect(await answer).toBe(feedback("Heard"));
  expect(machine.hub()).toEqual(hub);
  expect(hub.pid).toBe(agent.program.child.pid);
});

test("kill -9 of the holder loses nothing, and the open tab answers the other editor", async ({
  machine,
  agent,
  chat,
  complaints,
}) => {
  complaints.allow(HUB_AWAY);
  const { url } = machine.hub();
  const second = await Editor.open(machine);
  const first = agent.ask("Shall I start?");
  await chat.attend();
  await chat.send("Start");
  await first;
  await chat.send("Queued before the crash");
  const answer = second.ask("Which tax code?", { project_directory: machine.project("billing") });
  await chat.attend("billing");

  await agent.program.kill();
  await expect.poll(() => machine.hub()).toEqual({ url, pid: second.program.child.pid });
  await chat.live();
  await chat.send("VAT 20");
  expect(await answer).toBe(feedback("VAT 20"));
  await expect(chat.timeline.getByRole("article")).toHaveCount(1);
  await chat.enter("shop-api");
  await expect(chat.timeline).toContainText(/Shall I start\?.*Start/);
  expect(await second.ask("Anything for the shop?")).toContain("Queued before the crash");
});

test("the page stays up when the last editor quits", async ({
  machine,
  agent,
  chat,
  claude,
  complaints,
}) => {
  complaints.allow(HUB_AWAY);
  const { url, pid } = machine.hub();
  expect(await agent.quit()).toBe(0);
  await expect.poll(() => machine.hub()?.pid ?? pid).not.toBe(pid);
  expect(machine.hub().url).toBe(url);
  await chat.live();
  await chat.send("Still here");
  expect((await claude.run("ls")).told).toContain("Still here");
});

test("a taken port is left to its owner, and the next free one is announced", async ({
  machine,
  loopback,
}) => {
  const owner = await loopback.site("mine");
  const agent = await Editor.open(machine, { MCP_WEB_PORT: new URL(owner.url).port });
  expect(machine.url).not.toBe(owner.url);
  await expect.poll(() => agent.program.stderr).toContain(new URL(machine.url).port);
  expect(await (await fetch(owner.url)).text()).toBe("mine");
});

test("two editors are answered through one forwarded port with another number", async ({
  machine,
  agent,
  page,
  loopback,
}) => {
  const chat = new Chat(page);
  const forwarded = await loopback.forward(machine.url);
  await chat.visit(via(forwarded, await machine.run("url")));
  for (const [index, editor] of [agent, await Editor.open(machine)].entries()) {
    const answer = editor.ask(`Editor ${index}?`, { conversation_id: `room-${index}` });
    await chat.attend(`Editor ${index}?`);
    await chat.send(`Answer ${index}`);
    expect(await answer).toBe(feedback(`Answer ${index}`));
  }
  await expect(page).toHaveURL(`${forwarded}/c/room-1/`);
});

test("a tab that lost its connection says so, reconnects and catches up", async ({
  machine,
  chat,
  claude,
  loopback,
  complaints,
}) => {
  complaints.allow(HUB_AWAY);
  let connected = true;
  await chat.visit(via(await loopback.forward(machine.url, () => connected), chat.page.url()));
  connected = false;
  loopback.hangUp();
  await expect(chat.banner).toContainText("The hub is unreachable");
  await expect(chat.page.locator("html")).not.toHaveAttribute("data-live");
  await claude.endTurn("Said while you were away.");
  connected = true;
  await expect(chat.timeline).toContainText("Said while you were away.");
  await expect(chat.banner).toHaveCount(0);
});

test("a broken config file is reported with its line, until it is fixed", async ({
  machine,
  chat,
}) => {
  machine.configure("open_browser = false\n\nqueue_limit = three");
  await chat.reload();
  await expect(chat.banner).toContainText(/config\.toml.*line 3/s);
  machine.configure("queue_limit = 3");
  await chat.reload();
  await expect(chat.banner).toHaveCount(0);
});

test("the page asks no other host, and a reload fetches no asset again", async ({
  machine,
  agent: _,
  playwright,
  launchOptions,
}) => {
  // A real profile: the usual one keeps its cache in memory, too little for a debug build's WASM.
  const profile = machine.folder("profile");
  const browser = await playwright.chromium.launchPersistentContext(profile, launchOptions);
  const chat = new Chat(await browser.newPage());
  await chat.visit(await machine.run("url"));
  const loaded = () =>
    chat.page.evaluate(() => performance.getEntriesByType("resource").map((one) => one.toJSON()));
  const origins = (await loaded()).map(({ name }) => new URL(name).origin);
  expect(new Set(origins)).toEqual(new Set([machine.url]));
  await chat.reload();
  const assets = (await loaded()).filter(({ name }) => /\.(js|css|wasm)\b/.test(name));
  await browser.close();
  expect(assets.length).toBeGreaterThanOrEqual(3);
  expect(assets.filter((asset) => asset.transferSize > 0).map(({ name }) => name)).toEqual([]);
});
