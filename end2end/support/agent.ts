// An agent, speaking through the official MCP client.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ImageContent } from "@modelcontextprotocol/sdk/types.js";
import { expect } from "@playwright/test";
import type { Machine } from "./machine.ts";
import { abandonable, type Env, type Program } from "./program.ts";

export type Args = Record<string, unknown>;

export interface Result {
  text: string;
  images: ImageContent[];
  isError: boolean;
}

export class Agent {
  readonly client: Client;

  constructor(name = "test-editor") {
    this.client = new Client({ name, version: "1.0.0" });
  }

  static async overHttp(url: string, token: string): Promise<Agent> {
    const agent = new Agent();
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    const transport = new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit });
    await agent.client.connect(transport);
    return agent;
  }

  call(name: string, args: Args = {}, options: RequestOptions = {}): Promise<Result> {
    const patient = { timeout: 900_000, ...options };
    const read = async (): Promise<Result> => {
      const result = await this.client.callTool({ name, arguments: args }, undefined, patient);
      const { content, isError = false } = result as CallToolResult;
      const texts = content.filter((item) => item.type === "text").map((item) => item.text);
      const images = content.filter((item) => item.type === "image");
      return { text: texts.join("\n"), images, isError };
    };
    return abandonable(read());
  }

  /** Asks a question, and resolves to the text of the result. */
  ask(summary: string, args: Args = {}, options: RequestOptions = {}): Promise<string> {
    return abandonable(this.askForImages(summary, args, options).then((result) => result.text));
  }

  askForImages(summary: string, args: Args = {}, options: RequestOptions = {}): Promise<Result> {
    return this.call("interactive_feedback", { summary, ...args }, options);
  }
}

/** An agent in an editor, which runs yourcall as its own child process. */
export class Editor extends Agent {
  readonly program: Program;

  constructor(program: Program, name?: string) {
    super(name);
    this.program = program;
  }

  /** Starts an MCP server, and waits until the machine has a hub. */
  static async open(machine: Machine, env: Env = {}, name?: string): Promise<Editor> {
    const editor = await new Editor(machine.start([], env), name).connect();
    await expect.poll(() => machine.hub(), { intervals: [20] }).toBeDefined();
    return editor;
  }

  async connect(): Promise<this> {
    // The framing is the same both ways. The client's own transport would hide the exit code,
    // and add to the environment.
    const transport = new StdioServerTransport(this.program.child.stdout, this.program.child.stdin);
    void this.program.exited.then(() => transport.close());
    await this.client.connect(transport);
    return this;
  }

  /** Closes stdin, as an editor does when its window closes, and returns the exit code. */
  quit(): Promise<number | null> {
    this.program.child.stdin.end();
    return this.program.exited;
  }
}

/** What an agent receives for a reply in English. */
export function feedback(text: string): string {
  return `=== User feedback ===\n${text}`;
}
