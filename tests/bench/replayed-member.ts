// A stand-in for a member: it gives a real member's recorded reply to every request, on a loopback port of its own.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export async function startReplayedMember(reply: string) {
  const body = Buffer.from(reply);
  const server = createServer((_, response) => {
    if (!member.hangs) response.writeHead(200, { "content-type": "application/json" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const member = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    hangs: false,
    connections: 0,
    stop: () => server.close().closeAllConnections(),
  };
  server.on("connection", () => (member.connections += 1));
  return member;
}
