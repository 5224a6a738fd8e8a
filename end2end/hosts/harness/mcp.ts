// Just enough of an MCP client to call a tool over stdio.

import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";

export interface Content {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
}

export interface ToolResult {
  content: Content[];
  isError?: boolean;
}

/** Makes one call, then closes the server's input as a host does when it exits. */
export async function callTool(
  server: ChildProcessWithoutNullStreams,
  name: string,
  input: object,
): Promise<ToolResult> {
  const send = (message: object): void => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  };
  const clientInfo = { name: "remote-agent", version: "1" };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
  send({ id: "hello", method: "initialize", params });
  for await (const line of createInterface(server.stdout)) {
    const { id, result, error } = JSON.parse(line);
    if (error) throw new Error(`The server refused: ${JSON.stringify(error)}`);
    if (id === "hello") {
      send({ method: "notifications/initialized" });
      send({ id: "call", method: "tools/call", params: { name, arguments: input } });
    } else if (id === "call") {
      server.stdin.end();
      return result;
    }
  }
  throw new Error("The server exited without a result.");
}
