import { expect, test } from "../support/fixtures.ts";
import { onToolApproval } from "../support/on-tool-approval.ts";

test.beforeEach(async ({ machine, agent: _ }) => {
  process.env.YOURCALL_URL = machine.url;
  process.env.YOURCALL_TOKEN = await machine.run("token", "--agent");
});

test.afterEach(() => {
  delete process.env.YOURCALL_URL;
  delete process.env.YOURCALL_TOKEN;
});

for (const [action, approved] of Object.entries({ Approve: true, Deny: false })) {
  test(`onToolApproval gives ${approved} for ${action}`, async ({ chat }) => {
    const verdict = onToolApproval("send_email", { to: "team@example.test" });
    await chat.attend("my-agent");
    await expect(chat.pending).toContainText(/send_email.*team@example\.test/s);
    await chat.decide(action);
    expect(await verdict).toBe(approved);
  });
}

test("onToolApproval gives false when the person approved other arguments", async ({ chat }) => {
  const verdict = onToolApproval("send_email", { to: "all@example.test" });
  await chat.attend();
  await chat.decide("Edit…");
  await chat.box("Edited call").fill('{"to": "me@example.test"}');
  await chat.decide("Approve");
  expect(await verdict).toBe(false);
});

test("onToolApproval gives false for silence and for a wrong token", async ({ machine }) => {
  machine.configure("[timeouts]\napproval = 1");
  expect(await onToolApproval("send_email", {})).toBe(false);
  process.env.YOURCALL_TOKEN = "wrong";
  expect(await onToolApproval("send_email", {})).toBe(false);
});
