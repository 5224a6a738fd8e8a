// Small servers on loopback that stand for the world around the hub.

import { once } from "node:events";
import * as http from "node:http";
import * as net from "node:net";
import { text } from "node:stream/consumers";

export interface Received {
  headers: http.IncomingHttpHeaders;
  body: string;
}

export class Loopback {
  private readonly servers: net.Server[] = [];
  private readonly sockets = new Set<net.Socket>();

  /** A site that answers everything with one page, and keeps what it was sent. */
  async site(html = ""): Promise<{ url: string; received: Received[] }> {
    const received: Received[] = [];
    const server = http.createServer(async (request, response) => {
      received.push({ headers: request.headers, body: await text(request) });
      response.writeHead(200, { "content-type": "text/html" }).end(html);
    });
    return { url: await this.listen(server), received };
  }

  /** Forwards a new port to `target`, as `ssh -L` does. While not `open()`, it drops callers. */
  forward(target: string, open: () => boolean = () => true): Promise<string> {
    const server = net.createServer((near) => {
      if (!open()) return void near.destroy();
      const far = net.connect(Number(new URL(target).port), "127.0.0.1");
      near.pipe(far).pipe(near);
      far.on("error", () => near.destroy());
      near.on("close", () => far.destroy());
    });
    return this.listen(server);
  }

  /** A proxy that adds a bearer token and changes nothing else, not even `Host`. */
  authorize(target: string, token: string): Promise<string> {
    const server = http.createServer((request, response) => {
      const headers = { ...request.headers, authorization: `Bearer ${token}` };
      const options = { method: request.method, path: request.url, headers };
      const onward = http.request(target, options, (answer) => {
        response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
        answer.pipe(response);
      });
      onward.on("error", () => response.destroy());
      response.on("close", () => onward.destroy());
      request.pipe(onward);
    });
    return this.listen(server);
  }

  /** Cuts every open connection. */
  hangUp(): void {
    for (const socket of this.sockets) socket.destroy();
    this.sockets.clear();
  }

  dispose(): void {
    for (const server of this.servers) server.close();
    this.hangUp();
  }

  private async listen(server: net.Server): Promise<string> {
    this.servers.push(server);
    server.on("connection", (socket) => this.sockets.add(socket.on("error", () => {})));
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`;
  }
}

/** The same link at another origin. */
export function via(origin: string, link: string): string {
  const { pathname, search } = new URL(link);
  return `${origin}${pathname}${search}`;
}

/** The same address under another name, which the browser resolves to loopback. */
export function named(name: `${string}.test`, url: string): string {
  return url.replace(new URL(url).hostname, name);
}
