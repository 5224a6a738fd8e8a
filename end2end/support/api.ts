// The HTTP API, for filling rooms faster than an agent could.

import type { Args } from "./agent.ts";
import type { Machine } from "./machine.ts";

/** Has the agent of `room` ask "Step 1" to "Step N", and withdraw each question. */
export async function fillHistory(machine: Machine, room: string, count: number): Promise<void> {
  const authorization = `Bearer ${await machine.run("token", "--agent")}`;
  const call = async (method: string, path: string, json?: Args): Promise<void> => {
    const headers = { authorization, "content-type": "application/json" };
    const body = json && JSON.stringify(json);
    const response = await fetch(`${machine.url}/api/v1${path}`, { method, headers, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
  };
  for (let step = 1; step <= count; step++) {
    const id = `${room}-${step}`;
    await call("POST", "/requests", { id, room, kind: "question", summary: `Step ${step}.` });
    await call("DELETE", `/requests/${id}`);
  }
}
