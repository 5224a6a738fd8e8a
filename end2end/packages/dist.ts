// The files that scripts/package.sh made.

import assert from "node:assert/strict";
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "../support/machine.ts";

/** Copies the one package with this ending out of the checkout, and returns the copy. */
export function download(machine: Machine, repo: string, ending: string): string {
  const dist = join(repo, "dist");
  const names = readdirSync(dist).filter((name) => name.endsWith(ending));
  assert.equal(names.length, 1, `${dist} should hold one ${ending}. Run \`./dev package\`.`);
  const copy = join(machine.folder("Downloads"), names[0]);
  copyFileSync(join(dist, names[0]), copy);
  return copy;
}
