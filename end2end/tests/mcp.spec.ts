import { Editor, feedback } from "../support/agent.ts";
import { expect, test } from "../support/fixtures.ts";

test("the server is named yourcall and lists its four tools", async ({ agent }) => {
  const { tools } = await agent.client.listTools();
  expect(agent.client.getServerVersion()?.name).toBe("yourcall");
  expect(tools.map((tool) => tool.name).sort()).toEqual([
    "browser_wait_for_user",
    "get_system_info",
    "interactive_feedback",
    "request_approval",
  ]);
});

test("every waiting tool takes a timeout and a conversation id", async ({ agent }) => {
  const { tools } = await agent.client.listTools();
  const waiting = tools.filter((tool) => tool.name !== "get_system_info");
  expect(waiting).toHaveLength(3);
  for (const { inputSchema } of waiting) {
    expect(inputSchema.properties).toHaveProperty("timeout");
    expect(inputSchema.properties).toHaveProperty("conversation_id");
  }
});

test("the question tool requires nothing and explains the contract", async ({ agent }) => {
  const { tools } = await agent.client.listTools();
  const tool = tools.find(({ name }) => name === "interactive_feedback");
  expect(tool.inputSchema.required ?? []).toEqual([]);
  expect(tool.inputSchema.additionalProperties).toBe(false);
  expect(tool.description).toMatch(/conversation_id.*empty|empty.*conversation_id/s);
});

test("an unknown argument is a tool error that names it", async ({ agent }) => {
  const result = await agent.call("interactive_feedback", { summary: "Ready?", colour: "red" });
  expect(result).toMatchObject({ isError: true, text: expect.stringContaining("colour") });
});

test("a blank or placeholder summary is rejected and makes no room", async ({ agent, chat }) => {
  for (const summary of ["", " \n。!", "我已完成了您请求的任务。"]) {
    const result = await agent.call("interactive_feedback", { summary });
    expect(result.text).toMatch(/^\[interactive_feedback REJECTED\]\n/);
    expect(result.isError).toBe(false);
  }
  await chat.reload();
  await expect(chat.rooms).toHaveCount(0);
});

test("a summary over 1 MiB is refused, naming the limit", async ({ agent }) => {
  expect(await agent.ask("x".repeat(2 ** 20 + 1))).toContain("1 MiB");
  expect(await agent.client.ping()).toEqual({});
});

test("get_system_info gives the same JSON as text and as structure", async ({ machine }) => {
  const agent = await Editor.open(machine, { SSH_CONNECTION: "192.0.2.1 50000 192.0.2.2 22" });
  const result = await agent.client.callTool({ name: "get_system_info" });
  const { text } = result.content[0];
  expect(result.structuredContent).toEqual({ result: text });
  expect(Object.values(JSON.parse(text))).toContainEqual(
    expect.objectContaining({ SSH_CONNECTION: "192.0.2.1 50000 192.0.2.2 22", DISPLAY: null }),
  );
});

test("the chat prompt is one user message that points at the tool", async ({ agent }) => {
  const { messages } = await agent.client.getPrompt({ name: "chat" });
  const content = { type: "text", text: expect.stringContaining("interactive_feedback") };
  expect(messages).toMatchObject([{ role: "user", content }]);
});

test("a wait is capped at ten minutes", async ({ agent, chat }) => {
  agent.ask("Ready?", { timeout: 86_400 });
  await chat.attend();
  await expect(chat.page.getByRole("timer")).toHaveText(/Times out in (10:00|9:\d\d)$/);
});

test("progress keeps coming while a question waits", async ({ agent }) => {
  const steps = [];
  agent.ask("Ready?", {}, { onprogress: (step) => steps.push(step) });
  await expect.poll(() => steps.length, { timeout: 45_000 }).toBeGreaterThan(1);
  expect(steps[1].progress).toBeGreaterThan(steps[0].progress);
  expect(steps[1].total).toBeGreaterThan(steps[1].progress);
});

test("asking again after timeouts is bounded", async ({ machine, agent }) => {
  machine.configure("max_reasks = 1\n[timeouts]\nquestion = 1");
  const first = await agent.ask("Are you there?");
  const second = await agent.ask("Still there?");
  expect(first).toMatch(/^\[interactive_feedback TIMEOUT\]\n.*again/s);
  expect(first).not.toMatch(/wrap up/i);
  expect(second).toMatch(/^\[interactive_feedback TIMEOUT\]\n.*wrap up/is);
});

test("closing stdin while idle exits with 0", async ({ agent }) => {
  expect(await agent.quit()).toBe(0);
});

test("stdout carries only the protocol, even with debugging on", async ({ machine, chat }) => {
  const agent = await Editor.open(machine, { MCP_DEBUG: "true" });
  const answer = agent.ask("Ready?");
  await chat.attend();
  await chat.send("Yes");
  expect(await answer).toBe(feedback("Yes"));
  for (const line of agent.program.stdout.trim().split("\n")) {
    expect(JSON.parse(line)).toHaveProperty("jsonrpc", "2.0");
  }
});

test.describe("in Chinese", () => {
  test.use({ config: 'lang = "zh"' });

  test("replies and queued messages carry the Chinese markers", async ({ agent, chat }) => {
    const answer = agent.ask("可以开始吗？");
    await chat.attend();
    await chat.send("可以");
    expect(await answer).toBe("=== 用户反馈 ===\n可以");
    await chat.send("顺便更新文档");
    expect(await agent.ask("做完了。下一步？")).toMatch(
      /^=== 用户反馈 ===\n（你工作期间，用户追加了 1 条消息.*\n\n\[1\] \d\d:\d\d\n顺便更新文档/,
    );
  });

  test("get_system_info has Chinese keys", async ({ agent }) => {
    const info = JSON.parse((await agent.call("get_system_info")).text);
    expect(info).toMatchObject({ "WSL 环境": false, 界面类型: "Web UI" });
  });
});
