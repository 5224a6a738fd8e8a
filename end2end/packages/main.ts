// Installs yourcall in each way that it ships, into a scratch home, and runs a question through it.

import { resolve } from "node:path";
import { Machine } from "../support/machine.ts";
import { archive } from "./archive.ts";
import { cargo } from "./cargo.ts";
import { setup, wheel } from "./wheel.ts";

const CHECKS = new Map(Object.entries({ archive, wheel, setup, cargo }));

const [repo, ...names] = process.argv.slice(2);
if (!repo || names.some((name) => !CHECKS.has(name))) {
  console.error(`Usage: npm run packages -- REPO [${[...CHECKS.keys()].join("|")}]...`);
  process.exit(2);
}

for (const [name, check] of CHECKS) {
  if (names.length > 0 && !names.includes(name)) continue;
  const machine = new Machine();
  try {
    await check(machine, resolve(repo));
    console.log(`${name}: passed`);
  } catch (error) {
    const stderr = machine.programs.map((program) => program.stderr).join("");
    console.error(`${name}: FAILED\n`, error, `\n${stderr}`);
    process.exitCode = 1;
  } finally {
    await machine.dispose();
  }
}
