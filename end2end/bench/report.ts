// Figures, their targets, and the Markdown that shows them.

export interface Target {
  text: string;
  met: boolean;
}

export class Section {
  readonly missed: string[] = [];
  targets = 0;
  private readonly title: string;
  private readonly rows: string[][];

  constructor(title: string, columns: string[]) {
    const heads = ["Measure", ...columns, "Target", "Result"];
    this.title = title;
    this.rows = [heads, heads.map(() => "---")];
  }

  add(measure: string, cells: string[], target?: Target): void {
    const result = target ? [target.text, target.met ? "met" : "**not met**"] : ["", ""];
    this.rows.push([measure, ...cells, ...result]);
    if (target) this.targets++;
    if (target && !target.met) this.missed.push(measure);
  }

  toString(): string {
    return [`### ${this.title}`, "", ...this.rows.map((row) => `| ${row.join(" | ")} |`)].join(
      "\n",
    );
  }
}

/** A table in which less is better, and each target is a ratio to a peer. */
export class Comparison extends Section {
  constructor(title: string) {
    super(title, ["Peer", "yourcall", "Ratio"]);
  }

  compare(measure: string, peer: number, ours: number, unit: Unit, wanted: number): void {
    const cells = [unit(peer), unit(ours), times(peer / ours)];
    this.add(measure, cells, { text: `at least ${wanted}×`, met: peer / ours >= wanted });
  }
}

export function tally(sections: Section[]): string {
  const missed = sections.flatMap((section) => section.missed);
  const targets = sections.reduce((sum, section) => sum + section.targets, 0);
  const score = `${targets - missed.length} of ${targets} targets met.`;
  return missed.length > 0 ? `${score} Not met: ${missed.join("; ")}.` : score;
}

export type Unit = (value: number) => string;

export const count: Unit = (value) => Math.round(value).toLocaleString("en-US");
const rounded: Unit = (value) => (value >= 100 ? count(value) : value.toFixed(value < 10 ? 2 : 1));
export const ms: Unit = (value) => `${rounded(value)} ms`;
export const times: Unit = (ratio) => `${rounded(ratio)}×`;
export const kilobytes: Unit = (bytes) => `${rounded(bytes / 1e3)} KB`;
export const megabytes: Unit = (bytes) => `${rounded(bytes / 1e6)} MB`;
export const percent: Unit = (share) => `${rounded(share * 100)}%`;

/** By nearest rank. */
export function percentile(values: number[], rank: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];
}

export function median(values: number[]): number {
  return percentile(values, 50);
}
