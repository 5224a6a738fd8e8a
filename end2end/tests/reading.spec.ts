import type { Locator } from "@playwright/test";
import { fillHistory } from "../support/api.ts";
import { expect, test } from "../support/fixtures.ts";
import { named } from "../support/loopback.ts";

const fenced = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\``;
const colour = (text: Locator) => text.evaluate((span) => getComputedStyle(span).color);
const scrolls = (box: Locator) => box.evaluate((box) => box.scrollWidth > box.clientWidth);

test("tables, task lists and strikethrough are rendered", async ({ agent, chat }) => {
  agent.ask("| File | Lines |\n| - | - |\n| cart.rs | 12 |\n\n- [x] Done\n- [ ] Next\n\n~~Old~~");
  await chat.attend();
  await expect(chat.pending.getByRole("cell")).toHaveText(["cart.rs", "12"]);
  await expect(chat.pending.getByRole("checkbox", { checked: true })).toHaveCount(1);
  await expect(chat.pending.getByRole("checkbox", { checked: false })).toHaveCount(1);
  await expect(chat.pending.locator("del")).toHaveText("Old");
});

test("angle brackets and raw HTML stay text", async ({ agent, chat }) => {
  const html = ['<img src=x onerror="alert(1)">', "<script>alert(2)</script>"];
  agent.ask(`It returns Vec<String> now.\n\n${html.join("\n\n")}`);
  await chat.attend();
  await chat.reload();
  for (const text of ["Vec<String>", ...html]) await expect(chat.pending).toContainText(text);
  await expect(chat.pending.locator("img, script")).toHaveCount(0);
});

test("a javascript: link stays text", async ({ agent, chat }) => {
  agent.ask("[Click here](javascript:alert(1)) or [write](mailto:dev@example.test)");
  await chat.attend();
  await expect(chat.pending).toContainText("Click here");
  await expect(chat.pending.getByRole("link")).toHaveText(["write"]);
});

test("a remote image is not fetched", async ({ agent, chat, loopback }) => {
  const site = await loopback.site();
  agent.ask(`Look: ![the chart](${site.url}/chart.png)`);
  await chat.attend();
  await chat.reload();
  await expect(chat.pending).toContainText("the chart");
  await expect(chat.pending.locator("img")).toHaveCount(0);
  expect(site.received).toEqual([]);
});

test("a link opens in a new tab that cannot reach this one", async ({ agent, chat, loopback }) => {
  const site = await loopback.site("<title>Docs</title>");
  agent.ask(`See [the docs](${site.url}/docs).`);
  await chat.attend();
  const opened = chat.page.context().waitForEvent("page");
  await chat.pending.getByRole("link").click();
  await expect(await opened).toHaveTitle("Docs");
  expect(await (await opened).evaluate(() => window.opener)).toBeNull();
});

test("code and diffs are coloured", async ({ agent, chat }) => {
  agent.ask(`${fenced("rust", "return 42;")}\n\n${fenced("diff", "-floats\n+cents")}`);
  await chat.attend();
  const [plain, keyword, removed, added] = await Promise.all([
    colour(chat.pending),
    ...["return", "floats", "cents"].map((text) => colour(chat.pending.getByText(text).last())),
  ]);
  expect(new Set([plain, keyword, removed, added]).size).toBe(4);
});

test("wide tables and long lines scroll inside their card", async ({ agent, chat }) => {
  const row = (cell: string) => `${`| ${cell} `.repeat(30)}|\n`;
  const table = row("heading") + row("-") + row("value");
  agent.ask(`${table}\n${fenced("", "long ".repeat(100))}\n\n${"unbroken".repeat(100)}`);
  await chat.attend();
  expect(await scrolls(chat.pending.locator("table"))).toBe(true);
  expect(await scrolls(chat.pending.locator("pre"))).toBe(true);
  expect(await chat.overflow()).toBe(0);
});

test("the copy button covers no code", async ({ agent, chat }) => {
  agent.ask(fenced("", "long ".repeat(100)));
  await chat.attend();
  const code = await chat.pending.locator("pre").boundingBox();
  expect((await chat.button("Copy").boundingBox()).x).toBeGreaterThanOrEqual(code.x + code.width);
});

test("a summary over 128 KiB is shown as plain text", async ({ agent, chat }) => {
  agent.ask(`**Start**\n${"A line of a very long log.\n".repeat(5000)}`);
  await chat.attend();
  await expect(chat.pending).toContainText("**Start**");
  await expect(chat.pending.locator("strong")).toHaveCount(0);
});

test.describe("the copy button", () => {
  test.use({ config: 'allowed_hosts = ["desk.test"]' });

  for (const secure of [true, false]) {
    test(`copies a code block on ${secure ? "localhost" : "plain HTTP"}`, async ({
      machine,
      agent,
      chat,
    }) => {
      if (!secure) await chat.visit(named("desk.test", await machine.run("url")));
      expect(await chat.page.evaluate(() => isSecureContext)).toBe(secure);
      agent.ask(fenced("sh", `echo "<secure: ${secure}>"`));
      await chat.attend();
      await chat.press("Copy");
      await expect(chat.button("Copied")).toBeVisible();
      await chat.composer.press("ControlOrMeta+v");
      await expect(chat.composer).toHaveValue(new RegExp(`^echo "<secure: ${secure}>"\n?$`));
    });
  }
});

test("earlier history loads on scrolling up", async ({ machine, chat }) => {
  await fillHistory(machine, "long", 130);
  await chat.enter();
  await expect(chat.timeline.getByText("Step 130.")).toBeInViewport();
  await expect(chat.timeline.getByText("Step 1.")).toHaveCount(0);
  await chat.timeline.hover();
  await expect(async () => {
    await chat.page.mouse.wheel(0, -100_000);
    await expect(chat.timeline.getByText("Step 1.")).toBeInViewport({ timeout: 500 });
  }).toPass();
  await expect(chat.timeline.getByRole("article")).toHaveCount(130);
});

test("entries from an earlier day get a date", async ({ chat, claude }) => {
  // The page goes by the hub's clock, so that is put forward on the way.
  await chat.page.routeWebSocket(/live/, (tab) => {
    tab.connectToServer().onMessage((message) => {
      const update = JSON.parse(message.toString());
      tab.send(JSON.stringify({ ...update, now: update.now + 24 * 60 * 60 * 1000 }));
    });
  });
  await chat.reload();
  await claude.endTurn("Finished.");
  await expect(chat.timeline.locator(".day")).toHaveText("Yesterday");
  await expect(chat.rooms).toContainText("Yesterday");
});
