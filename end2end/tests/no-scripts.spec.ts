import { feedback } from "../support/agent.ts";
import { fillHistory } from "../support/api.ts";
import { Chat } from "../support/chat.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { png } from "../support/pictures.ts";

const test = base.extend({
  chat: async ({ machine, agent: _, page }, use) => {
    await page.goto(await machine.run("url"));
    const chat = new Chat(page);
    // Nothing arrives by itself, so the person reloads until there is something to open.
    const enter = chat.enter.bind(chat);
    chat.enter = async () => {
      await expect.poll(() => page.reload().then(() => chat.rooms.count())).toBeGreaterThan(0);
      await enter();
    };
    await use(chat);
  },
});

test.use({ javaScriptEnabled: false });

test("a question can be read, and answered with text and an image", async ({ agent, chat }) => {
  const answer = agent.askForImages("Use **cents**?");
  await chat.attend();
  await expect(chat.pending.locator("strong")).toHaveText("cents");
  await chat.pick(png());
  await chat.send("Yes,\nplease");
  expect(await answer).toMatchObject({ text: feedback("Yes,\nplease"), images: [{}] });
  await expect(chat.sent).toContainText("please");
});

test("an option answers a question", async ({ agent, chat }) => {
  const answer = agent.ask("How should I round?", { options: ["Half-even", "Half-up"] });
  await chat.attend();
  await chat.decide("Half-up");
  expect(await answer).toBe(feedback("Half-up"));
});

test("an approval can be given", async ({ agent, chat }) => {
  const result = agent.call("request_approval", { action: "Deploy to staging" });
  await chat.attend();
  await chat.decide("Approve");
  expect((await result).text).toMatch(/^\[APPROVED\]/);
});

test("an approval can be denied with a reason", async ({ agent, chat }) => {
  const result = agent.call("request_approval", { action: "Deploy to staging" });
  await chat.attend();
  await chat.decide("Deny", "Not today");
  expect((await result).text).toMatch(/^\[APPROVAL_DENIED\].*Not today/s);
});

test("messages can be queued, edited and withdrawn", async ({ chat, claude }) => {
  await chat.send("Never mind");
  await chat.press("Withdraw");
  await chat.send("First draft");
  await chat.press("Edit", chat.queued);
  await chat.box("Edit queued text").fill("Final text");
  await chat.press("Save", chat.queued);
  await expect(chat.queued).toContainText(/Final text.*Queued 1/);
  const { told } = await claude.run("ls");
  expect(told).toContain("Final text");
  expect(told).not.toMatch(/Never mind|First draft/);
});

test("a refused message comes back in the composer", async ({
  machine,
  chat,
  claude: _,
  complaints,
}) => {
  complaints.allow(/status of 409/);
  machine.configure("queue_limit = 1");
  await chat.send("One");
  await chat.composer.fill("Two </textarea> too many");
  await chat.press("Send");
  await expect(chat.error).toContainText(/queue/i);
  await expect(chat.composer).toHaveValue("Two </textarea> too many");
});

test("a message posted while signed out is handed back", async ({
  chat,
  claude: _,
  complaints,
}) => {
  complaints.allow(/status of 401/);
  await chat.composer.fill("A long thought");
  await chat.page.context().clearCookies();
  await chat.press("Send");
  await expect(chat.page.getByRole("main")).toContainText(/This was not sent.*A long thought/);
});

test("earlier history is a link away", async ({ machine, chat }) => {
  await fillHistory(machine, "long", 130);
  await chat.enter();
  const oldest = Number((await chat.timeline.innerText()).match(/Step (\d+)/)[1]);
  await chat.page.getByRole("link", { name: "Show earlier" }).click();
  await expect(chat.timeline).toContainText(`Step ${oldest - 1}.`);
});
