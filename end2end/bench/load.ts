// One store, grown in stages to 1,000 waiting rooms and 100,000 entries.

import { statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Crowd } from "./crowd.ts";
import { Hub } from "./hub.ts";
import { afterTool, beforeCommand } from "./payloads.ts";
import { type Rig, withRig } from "./programs.ts";
import { count, median, megabytes, ms, percent, percentile, Section, times } from "./report.ts";
import { alternate, race, reach } from "./stopwatch.ts";

const STAGES = [100, 500, 1000];
const ENTRIES_A_ROOM = 100;
const FILLERS = 8;
const ANSWERS = 1000;
const IDLE_SECONDS = 10;
const HOOK_ROUNDS = 200;
const START_ROUNDS = 15;

/** Milliseconds with an empty store, and with the loaded one. */
type Pair = [empty: number, loaded: number];

interface Figures {
  delays: number[];
  peakBytes: number;
  diskBytes: number;
  idleShare: number;
  after: Pair;
  before: Pair;
  tools: Pair;
  health: Pair;
}

async function fill(hub: Hub, rooms: string[]): Promise<void> {
  const left = rooms.values();
  const filler = async (): Promise<void> => {
    for (const room of left) await hub.fill(room, ENTRIES_A_ROOM);
  };
  await Promise.all(Array.from({ length: FILLERS }, filler));
  if ((await hub.timeline(rooms[0])).length < ENTRIES_A_ROOM)
    throw new Error("A room was not filled.");
}

async function idleShare(hub: Hub): Promise<number> {
  const before = hub.cpuSeconds();
  await setTimeout(IDLE_SECONDS * 1000);
  return (hub.cpuSeconds() - before) / IDLE_SECONDS;
}

async function hooks(rigs: Rig[], conversation: string): Promise<{ after: Pair; before: Pair }> {
  const timings = await race(HOOK_ROUNDS, [
    ...rigs.map((rig) => afterTool(rig.yourcall("hook", "cursor"), `${conversation}-after`)),
    ...rigs.map((rig) => beforeCommand(rig.yourcall("hook", "claude"), `${conversation}-before`)),
  ]);
  return { after: [timings[0].ms, timings[1].ms], before: [timings[2].ms, timings[3].ms] };
}

/** The empty store already exists, as creating one would flatter the ratio. */
function starts(loaded: Rig, until: "tools" | "health"): Promise<Pair> {
  return withRig(async (empty) => {
    await (await Hub.start(empty)).stop();
    const starters = [empty, loaded].map((rig) => () => reach(rig, rig.yourcall(), { until }));
    const [base, full] = await alternate(START_ROUNDS, starters);
    return [base.ms, full.ms];
  });
}

/** Fills the rooms from `filled` on, and measures with all of them waiting. */
async function stage(rig: Rig, filled: number, size: number): Promise<Figures> {
  const rooms = Array.from({ length: size }, (_, index) => `room${index}`);
  const hub = await Hub.start(rig);
  const { requests } = await hub.call<{ requests: { id: string }[] }>("person", "GET", "/requests");
  for (const { id } of requests) await hub.call("agent", "DELETE", `/requests/${id}`);
  await fill(hub, rooms.slice(filled));

  const crowd = await Crowd.gather(hub, rooms);
  await crowd.check();
  const idle = await idleShare(hub);
  const delays = await crowd.answer(ANSWERS);
  const hookTimes = await withRig(async (empty) => {
    await Hub.start(empty);
    return hooks([empty, rig], `stage${size}`);
  });
  await crowd.check();
  const peakBytes = hub.peakBytes();
  await hub.stop();

  const diskBytes = rig.files().reduce((sum, file) => sum + statSync(file).size, 0);
  const [tools, health] = [await starts(rig, "tools"), await starts(rig, "health")];
  return { delays, peakBytes, diskBytes, idleShare: idle, ...hookTimes, tools, health };
}

function report(stages: Figures[]): Section {
  const heads = STAGES.map(
    (size) => `${count(size)} rooms, ${count(size * ENTRIES_A_ROOM)} entries`,
  );
  const table = new Section("Under load", heads);
  const row = (
    measure: string,
    unit: typeof ms,
    of: (stage: Figures) => number,
    limit?: number,
  ) => {
    const values = stages.map(of);
    const met = values.every((value) => value < (limit ?? Infinity));
    const text = `under ${unit(limit ?? 0).replace(/\.0+(?!\d)/, "")}`;
    table.add(measure, values.map(unit), limit === undefined ? undefined : { text, met });
  };
  const paired = (measure: string, of: (stage: Figures) => Pair): void => {
    const pairs = stages.map(of);
    const cells = pairs.map(([empty, loaded]) => `${ms(loaded)} (${times(loaded / empty)})`);
    const met = pairs.every(([empty, loaded]) => loaded <= 2 * empty);
    table.add(measure, cells, { text: "within 2× an empty store's", met });
  };
  row("Answer to agent, median", ms, (stage) => median(stage.delays));
  row("Answer to agent, p99", ms, (stage) => percentile(stage.delays, 99), 50);
  row("Peak memory", megabytes, (stage) => stage.peakBytes, 150e6);
  row("Idle CPU, of one core", percent, (stage) => stage.idleShare, 0.01);
  paired("Restart to `tools/list`", (stage) => stage.tools);
  paired("Restart to a serving hub", (stage) => stage.health);
  paired("Hook after a tool", (stage) => stage.after);
  paired("Hook judging a command", (stage) => stage.before);
  row("On disk", megabytes, (stage) => stage.diskBytes);
  return table;
}

export function load(): Promise<Section> {
  return withRig(async (rig) => {
    const stages: Figures[] = [];
    for (const [index, size] of STAGES.entries()) {
      stages.push(await stage(rig, STAGES[index - 1] ?? 0, size));
    }
    return report(stages);
  });
}
