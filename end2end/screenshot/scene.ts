// A working day with ten agents, staged through the real hooks and MCP tools.

import { expect } from "@playwright/test";
import { Editor } from "../support/agent.ts";
import type { Chat } from "../support/chat.ts";
import { Claude } from "../support/claude.ts";
import type { Machine } from "../support/machine.ts";

const PLAN = `### Plan: fix checkout rounding
Totals are computed in floats in \`src/cart.rs\`. I would use integer cents.

\`\`\`diff
- let total = price * qty as f64;
+ let total = cents * qty;
\`\`\`

Round half-even or half-up?`;

const NAVIGATION = `## Which navigation do you prefer?

I built both on the \`nav-rework\` branch, and measured them on the 412 pages of the reference.

| Option | Clicks to an API page | Script size | Works without JavaScript | Needs a new index | Notes |
| --- | --- | --- | --- | --- | --- |
| Sidebar tree | 2.4 | 3 KB | Yes | No | Gets long under \`reference/\` |
| Tabs and search | 1.6 | 41 KB | No | Yes | Search ranks old versions first |

- [x] Redirects for all 38 moved pages
- [x] Breadcrumbs, as in [the style guide](https://example.com/style)
- [ ] Keyboard navigation

\`\`\`ts
// A section opens if it holds the current page, however deep.
export function isOpen(section: Section, path: string): boolean {
  return section.pages.some((page) => page.path === path) || section.children.some((child) => isOpen(child, path));
}
\`\`\`

> Either way, the old \`/guide/v1/\` addresses keep working.`;

const MIGRATION = `## 迁移方案可以吗？

订单表有 **1,200 万行**，直接加列会锁表约四分钟。我建议分三步：

1. 新增可空列 \`total_cents\`，不设默认值
2. 每批回填五千行，批次之间留出复制的时间
3. 核对无误后再加上非空约束

\`\`\`sql
UPDATE orders SET total_cents = round(total * 100) WHERE id BETWEEN $1 AND $2;
\`\`\``;

async function begin(machine: Machine, project: string, prompt: string): Promise<Claude> {
  const claude = new Claude(machine, project);
  await claude.prompt(prompt);
  return claude;
}

async function quietRooms(machine: Machine): Promise<void> {
  const infra = await begin(machine, "infra", "Move the staging database to the new cluster.");
  await infra.endTurn("Moved the staging database. The old one is read-only until Friday.");
  await infra.endSession();
  const search = await begin(machine, "search-index", "Why is reindexing so slow?");
  await search.endTurn("Reindexing takes 4 minutes now, down from 31: it committed every row.");
  const mobile = await begin(machine, "mobile", "Upgrade React Native and fix what breaks.");
  await mobile.run("npm test -- --watchAll=false");
  const design = await begin(machine, "design-system-components-and-tokens", "Add a dark theme.");
  await design.use("Read", { file_path: `${design.cwd}/tokens/colour.json` });
  const pipeline = await begin(machine, "etl", "Backfill last week's events.");
  await pipeline.run("python backfill.py --since 7d --dry-run");
}

async function waitingRooms(machine: Machine): Promise<void> {
  const cursor = await Editor.open(machine, {}, "cursor-vscode");
  const options = ["Sidebar tree", "Tabs and search"];
  void cursor.ask(NAVIGATION, { project_directory: machine.project("docs-site"), options });
  const codex = await Editor.open(machine, {}, "codex-mcp-client");
  void codex.ask(MIGRATION, { project_directory: machine.project("orders") });
  const admin = await begin(machine, "admin", "Check the refund flow in the browser.");
  void cursor.call("browser_wait_for_user", {
    message: "Enter the second factor for the payments dashboard.",
    url: "https://dashboard.example.com/login",
    conversation_id: admin.session,
    timeout: 400,
  });
  const billing = await begin(machine, "billing", "Find out why March invoices are doubled.");
  void billing.loop("cat src/invoice.rs");
}

/** Leaves `chat` in the main room. The commands are only reported: none of them is run. */
export async function stage(machine: Machine, chat: Chat): Promise<void> {
  machine.configure("[timeouts]\nloop = 240");
  await quietRooms(machine);
  await waitingRooms(machine);
  const shop = await begin(machine, "shop-api", "Fix the checkout rounding.");
  const editor = await Editor.open(machine, {}, "claude-code");
  const options = ["Half-even", "Half-up"];
  const answer = editor.ask(PLAN, { conversation_id: shop.session, options });
  await chat.attend("shop-api");
  await chat.decide("Half-even");
  await answer;
  for (const file of ["cart", "tax", "invoice"]) {
    const file_path = `${shop.cwd}/src/${file}.rs`;
    await shop.use("Read", { file_path });
    await shop.use("Edit", { file_path, old_string: "f64", new_string: "Cents" });
  }
  await shop.fail("cargo test", "test totals::rounds_half_even ... FAILED");
  await shop.run("cargo test totals");
  await shop.proposeCommand("rm -rf ~/");
  void shop.proposeCommand("git push --force origin fix/rounding");
  await chat.pending.waitFor();
  await chat.send("Also update the README");
  await expect(chat.group("Needs you")).toHaveCount(5);
  await expect(chat.button("Approve")).toBeEnabled();
  await chat.page.mouse.move(0, 0);
  await chat.page.locator(":focus").blur();
}
