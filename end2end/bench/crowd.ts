// An agent in every room, each waiting on a long poll for the answer to a question.

import { randomUUID } from "node:crypto";
import { abandonable } from "../support/program.ts";
import type { Asked, Hub } from "./hub.ts";

const LONGEST_POLL = 30;

interface Waiter {
  room: string;
  id: string;
  /** When the agent had its answer. */
  answered: Promise<number>;
}

export class Crowd {
  private readonly hub: Hub;
  private readonly waiters: Waiter[] = [];

  private constructor(hub: Hub) {
    this.hub = hub;
  }

  static async gather(hub: Hub, rooms: string[]): Promise<Crowd> {
    const crowd = new Crowd(hub);
    for (const [index, room] of rooms.entries()) {
      // Real agents do not ask in the same second, so their polls are renewed evenly.
      crowd.waiters.push(await crowd.ask(room, 1 + (index % LONGEST_POLL)));
    }
    return crowd;
  }

  /** Answers one room after another, and returns each delay. An answered agent asks again. */
  async answer(total: number): Promise<number[]> {
    const delays: number[] = [];
    while (delays.length < total) {
      const index = delays.length % this.waiters.length;
      const { room, id, answered } = this.waiters[index];
      const sent = performance.now();
      await this.hub.call("person", "POST", `/requests/${id}/answer`, {
        action: "reply",
        text: id,
      });
      delays.push((await answered) - sent);
      this.waiters[index] = await this.ask(room, LONGEST_POLL);
    }
    return delays;
  }

  async check(): Promise<void> {
    const { requests } = await this.hub.call<{ requests: Asked[] }>("person", "GET", "/requests");
    if (requests.length !== this.waiters.length) {
      throw new Error(`${requests.length} of ${this.waiters.length} rooms are waiting.`);
    }
  }

  private async ask(room: string, firstPoll: number): Promise<Waiter> {
    const id = randomUUID();
    await this.hub.ask(room, id, "The tests pass. Shall I **commit**?");
    return { room, id, answered: abandonable(this.collect(id, firstPoll)) };
  }

  private async collect(id: string, firstPoll: number): Promise<number> {
    for (let wait = firstPoll; ; wait = LONGEST_POLL) {
      const asked = await this.hub.call<Asked>("agent", "GET", `/requests/${id}?wait=${wait}`);
      if (asked.answer?.text === id) return performance.now();
      if (asked.state !== "pending") throw new Error(`A waiting question became ${asked.state}.`);
    }
  }
}
