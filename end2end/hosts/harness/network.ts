// A second machine, made of a network namespace and a veth pair, and a TLS proxy to reach it through.

import { once } from "node:events";
import { readFileSync, readlinkSync } from "node:fs";
import { request } from "node:http";
import { createServer, type Server } from "node:https";
import { join } from "node:path";
import type { Scratch } from "./scratch.ts";
import { until } from "./wait.ts";

/** This namespace's end of the pair. */
export const HUB_ADDRESS = "10.77.0.1";
const AGENT_ADDRESS = "10.77.0.2";

/** Returns the words that run a command on the second machine. */
export async function secondMachine(scratch: Scratch): Promise<string[]> {
  const { pid } = scratch.start("machine", ["unshare", "--net", "cat"], {}, "pipe");
  const namespace = `/proc/${pid}/ns/net`;
  await until("a namespace", () => readlinkSync(namespace) !== readlinkSync("/proc/self/ns/net"));
  const there = ["nsenter", `--net=${namespace}`];
  const ip = (where: string[], words: string): string =>
    scratch.run([...where, "ip", ...words.split(" ")]);
  ip([], `link add hub type veth peer name agent netns ${pid}`);
  ip([], `address add ${HUB_ADDRESS}/30 dev hub`);
  ip([], "link set hub up");
  ip(there, `address add ${AGENT_ADDRESS}/30 dev agent`);
  ip(there, "link set agent up");
  return there;
}

export interface TlsProxy {
  url: string;
  /** The certificate of the authority that signed the proxy's. */
  authority: string;
  server: Server;
}

export async function tlsProxy(scratch: Scratch, hubPort: string): Promise<TlsProxy> {
  const file = (name: string): string => join(scratch.root, name);
  const certify = (name: string, ...extra: string[]): string =>
    scratch.run([
      ..."openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1".split(" "),
      ...["-subj", `/CN=${name}`, "-keyout", file(`${name}.key`), "-out", file(`${name}.pem`)],
      ...extra,
    ]);
  certify("authority");
  certify(
    "proxy",
    ...["-CA", file("authority.pem"), "-CAkey", file("authority.key")],
    ...["-addext", `subjectAltName=IP:${HUB_ADDRESS}`, "-addext", "basicConstraints=CA:FALSE"],
  );

  const identity = { key: readFileSync(file("proxy.key")), cert: readFileSync(file("proxy.pem")) };
  const server = createServer(identity, (incoming, outgoing) => {
    const { method, headers, url: path } = incoming;
    const upstream = request({ host: "127.0.0.1", port: hubPort, method, headers, path }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  });
  await once(server.listen(8443, HUB_ADDRESS), "listening");
  return { url: `https://${HUB_ADDRESS}:8443`, authority: file("authority.pem"), server };
}
