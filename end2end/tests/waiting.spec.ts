import { expect, test } from "../support/fixtures.ts";

const LOG_IN = { message: "Log in to the shop", url: "https://shop.test/login" };

test("the wait card says what to do, where, and to keep the window open", async ({
  agent,
  chat,
}) => {
  agent.call("browser_wait_for_user", LOG_IN);
  await chat.attend("In the browser: Log in to the shop");
  await expect(chat.pending).toContainText(/Gives up in.*Log in to the shop.*shop\.test\/login/s);
  await expect(chat.pending).toContainText("Keep that browser window open");
});

for (const [action, marker] of Object.entries({ Continue: "CONTINUED", Cancel: "CANCELLED" })) {
  test(`${action} ends the wait with [WAIT_${marker}] and the note`, async ({ agent, chat }) => {
    const result = agent.call("browser_wait_for_user", LOG_IN);
    await chat.attend();
    await chat.decide(action, "The code had expired");
    expect((await result).text).toMatch(new RegExp(`^\\[WAIT_${marker}\\].*had expired`, "s"));
  });
}

test("silence ends the wait with [WAIT_TIMEOUT]", async ({ machine, agent, chat }) => {
  machine.configure("[timeouts]\nwait = 1");
  expect((await agent.call("browser_wait_for_user", LOG_IN)).text).toMatch(/^\[WAIT_TIMEOUT\]/);
  await chat.enter();
  await expect(chat.timeline).toContainText("Timed out with no answer");
});
