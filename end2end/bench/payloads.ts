// What hosts send to a hook during ordinary work. The commands are text, and are never run.

import type { Command, Rig } from "./programs.ts";
import type { Contestant } from "./stopwatch.ts";

/** They differ in every round, and reads alternate with writes, so that the loop watch is silent. */
const ORDINARY: ((n: number) => string)[] = [
  (n) => `grep -rn "total_${n}" src | head -n 20`,
  (n) => `cd server && cargo test case_${n} 2>&1 | tail -n 30`,
  (n) => `git diff --stat HEAD~${n}`,
  (n) => `git add -A && git commit -m "Fix case ${n}"`,
  (n) => `sed -n '1,80p' src/case_${n}.py`,
  (n) =>
    `cat > case_${n}.py <<'EOF'\nimport shop\nprint(shop.total([${n}]))\nEOF\npython3 case_${n}.py`,
];

function ordinary(round: number): string {
  return ORDINARY[round % ORDINARY.length](round);
}

/** Cursor's `postToolUse`, with about 2 KB of output. */
export function afterTool(command: Command, conversation: string): Contestant {
  const input = (round: number): string =>
    JSON.stringify({
      conversation_id: conversation,
      generation_id: "generation",
      hook_event_name: "postToolUse",
      cursor_version: "2.4.0",
      workspace_roots: [command.cwd],
      cwd: command.cwd,
      tool_name: "Shell",
      tool_input: { command: ordinary(round) },
      tool_output: JSON.stringify({
        exitCode: 0,
        output: `line ${round} of a result\n`.repeat(100),
      }),
      tool_use_id: `call-${round}`,
    });
  return { command, input, prints: /^\{\}$/ };
}

/** Claude Code's `PreToolUse`. With no opinion, a hook prints nothing or `{}`. */
export function beforeCommand(
  command: Command,
  conversation: string,
  text: (round: number) => string = ordinary,
): Contestant {
  const input = (round: number): string =>
    JSON.stringify({
      session_id: conversation,
      transcript_path: `${command.env.HOME}/.claude/projects/bench/${conversation}.jsonl`,
      cwd: command.cwd,
      permission_mode: "default",
      hook_event_name: "PreToolUse",
      tool_name: "Bash",
      tool_input: { command: text(round) },
      tool_use_id: `call-${round}`,
    });
  return { command, input, prints: /^(\{\})?$/ };
}

export function nothing(rig: Rig): Contestant {
  return { command: rig.emptyProcess(), input: () => "", prints: /^$/ };
}
