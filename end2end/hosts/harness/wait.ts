// Waiting on a condition, with a limit that only a hang reaches.

import { setTimeout as pause } from "node:timers/promises";

const LIMIT_MS = 60_000;
const POLL_MS = 25;

type Probe<T> = () => T | undefined | false | Promise<T | undefined | false>;

/** Resolves with the first value that `probe` finds. An error from it ends the wait. */
export async function until<T>(what: string, probe: Probe<T>): Promise<T> {
  const deadline = Date.now() + LIMIT_MS;
  while (Date.now() < deadline) {
    const found = await probe();
    if (found !== undefined && found !== false) return found;
    await pause(POLL_MS);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
