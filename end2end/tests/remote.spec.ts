import { fileURLToPath } from "node:url";
import { Agent, Editor, feedback } from "../support/agent.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { Machine } from "../support/machine.ts";
import { png } from "../support/pictures.ts";

const CONFORMANCE = fileURLToPath(
  import.meta.resolve("@modelcontextprotocol/conformance/dist/index.js"),
);
// The others need tools, prompts or resources made for the suite, or capabilities that we lack.
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "prompts-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

const test = base.extend<{ token: string; remote: Agent; elsewhere: Machine }>({
  token: async ({ machine, agent: _ }, use) => use(await machine.run("token", "--agent")),
  remote: async ({ machine, token }, use) => {
    const remote = await Agent.overHttp(machine.url, token);
    await use(remote);
    await remote.client.close();
  },
  elsewhere: async ({ machine, token }, use) => {
    const elsewhere = new Machine();
    Object.assign(elsewhere.env, { YOURCALL_URL: machine.url, YOURCALL_TOKEN: token });
    await use(elsewhere);
    await elsewhere.dispose();
  },
});

test("/mcp lists the same tools as stdio", async ({ agent, remote }) => {
  expect(await remote.client.listTools()).toEqual(await agent.client.listTools());
});

test("an agent on /mcp gets the reply and its image", async ({ chat, remote }) => {
  const answer = remote.askForImages("What do you see?");
  const picture = png();
  await chat.attend();
  await chat.attach(picture);
  await chat.send("This");
  const images = [{ data: picture.buffer.toString("base64") }];
  expect(await answer).toMatchObject({ text: feedback("This"), images });
  await expect(chat.sent).toContainText("Delivered");
});

test("cancelling a call on /mcp cancels its card", async ({ chat, remote }) => {
  const editor = new AbortController();
  remote.ask("Ready?", {}, { signal: editor.signal });
  await chat.attend();
  editor.abort();
  await expect(chat.timeline).toContainText("Cancelled: the agent is no longer waiting");
});

test("an agent on /mcp that drops its connection cancels its card, and a reply waits", async ({
  chat,
  remote,
}) => {
  remote.ask("Ready?");
  await chat.attend();
  await remote.client.close();
  await expect(chat.timeline).toContainText("Cancelled: the agent is no longer waiting");
  await chat.send("Still wanted");
  await expect(chat.queued).toContainText("Still wanted");
});

test("/mcp refuses a wrong token, and one that was rotated away", async ({ machine, token }) => {
  await machine.run("token", "--rotate", "--agent");
  for (const stale of ["wrong", token]) {
    await expect(Agent.overHttp(machine.url, stale)).rejects.toMatchObject({ code: 401 });
  }
  const fresh = await Agent.overHttp(machine.url, await machine.run("token", "--agent"));
  expect(await fresh.client.ping()).toEqual({});
  await fresh.client.close();
});

test("an editor with YOURCALL_URL uses that hub, images too, and starts none", async ({
  chat,
  elsewhere,
}) => {
  const editor = await new Editor(elsewhere.start([])).connect();
  const answer = editor.askForImages("From the container?");
  await chat.attend();
  await chat.attach(png());
  await chat.send("Heard");
  expect(await answer).toMatchObject({ text: feedback("Heard"), images: [{}] });
  expect(elsewhere.hub()).toBeUndefined();
});

test("the OpenAPI description needs no token", async ({ machine, agent: _, request }) => {
  const { openapi, paths } = await (await request.get(`${machine.url}/api/v1/openapi.json`)).json();
  expect(openapi).toMatch(/^3\./);
  expect(Object.keys(paths)).toContainEqual(expect.stringMatching(/\/requests\/\{id\}\/answer$/));
});

for (const scenario of SCENARIOS) {
  test(`/mcp passes the conformance scenario ${scenario}`, async ({ machine, token, loopback }) => {
    const url = `${await loopback.authorize(machine.url, token)}/mcp`;
    const args = [CONFORMANCE, "server", "--url", url, "--scenario", scenario];
    expect(await machine.spawn(process.execPath, args).finish()).toMatch(/Passed: [1-9].*0 failed/);
  });
}
