import { feedback } from "../support/agent.ts";
import { expect, test } from "../support/fixtures.ts";

for (const keys of ["Control+Enter", "Meta+Enter"]) {
  test(`Enter makes a new line and ${keys} sends`, async ({ agent, chat }) => {
    const answer = agent.ask("Ready?");
    await chat.attend();
    await chat.composer.pressSequentially("One\nTwo");
    await chat.composer.press(keys);
    expect(await answer).toBe(feedback("One\nTwo"));
  });
}

test("nothing is sent while an input method is composing", async ({ agent, chat }) => {
  const answer = agent.ask("Ready?");
  await chat.attend();
  await chat.composer.fill("ni");
  for (const composing of [{ isComposing: true }, { keyCode: 229 }]) {
    for (const ctrlKey of [false, true]) {
      await chat.composer.dispatchEvent("keydown", { key: "Enter", ctrlKey, ...composing });
    }
  }
  await chat.send("你好");
  expect(await answer).toBe(feedback("你好"));
});

test("a blank message is not sent", async ({ agent, chat }) => {
  const answer = agent.ask("Ready?");
  await chat.attend();
  await chat.composer.fill(" \n");
  await chat.press("Send");
  await chat.send("Now");
  expect(await answer).toBe(feedback("Now"));
});

test("a selected passage can be quoted into the reply", async ({ agent, chat }) => {
  agent.ask("I will drop the cache.\n\nThen I will restart.");
  await chat.attend();
  await chat.pending.getByText("I will drop the cache.").selectText();
  await chat.press("Quote");
  await expect(chat.composer).toHaveValue("> I will drop the cache.\n\n");
  await expect(chat.composer).toBeFocused();
});

test("the up arrow recalls the last message", async ({ chat, claude }) => {
  await chat.send("Run the tests");
  await claude.run("ls");
  await chat.composer.press("ArrowUp");
  await expect(chat.composer).toHaveValue("Run the tests");
});

test("saved replies can be added, edited and removed, and outlast a reload", async ({
  chat,
  claude: _,
}) => {
  const replies = await chat.menu("Saved replies");
  await chat.box("Text to save").fill("Looks good");
  await chat.press("Add", replies);
  await chat.press("Edit", replies);
  await chat.box("Text to save").fill("Looks good, ship it");
  await chat.press("Save", replies);
  await expect(replies.locator(".reply")).toHaveText(["Looks good, ship it"]);
  await chat.reload();
  await chat.menu("Saved replies");
  await chat.press("Remove", replies);
  await expect(replies.getByRole("listitem")).toHaveCount(0);
});

test("choosing a saved reply inserts it and sends nothing", async ({ agent, chat }) => {
  const answer = agent.ask("Ready?");
  await chat.attend();
  const replies = await chat.menu("Saved replies");
  await chat.box("Text to save").fill("Looks good");
  await chat.press("Add", replies);
  await chat.press("Looks good", replies);
  await chat.page.keyboard.type(", but add a test");
  await chat.press("Send");
  expect(await answer).toBe(feedback("Looks good, but add a test"));
});
