import { createMcpHandler } from "@modelcontextprotocol/server";
import { isFleetViewName } from "@/lib/api/registry";
import { BadInput } from "@/lib/base/errors";
import { mcpServer } from "@/server/mcp/server";
import type { Ask } from "@/server/mcp/tools";
import type { FleetRequest } from "./guard";

/** The SDK sees no credential. */
const PROTOCOL_HEADER = /^(?:accept|content-type|mcp-.+)$/;

/** Each request gets a server of its own, so that any replica can answer, and no viewer shares one. */
export function answerMcp({ fleet, visitor, body, signal, ...given }: FleetRequest): Promise<Response> {
  // A batch would count as one request against the caller's limit.
  if (Array.isArray(body)) throw new BadInput("Send one JSON-RPC message in a request, not a batch.");
  // Async, so that a wrong name rejects each of a tool's questions, and leaves none unawaited.
  const ask: Ask = async (name, params, { cluster = given.cluster, at = given.at }) =>
    isFleetViewName(name)
      ? fleet.gather(visitor, name, params, at)
      : fleet.named(cluster).ask(visitor, name, params, { at, signal });
  const headers = [...visitor.headers].filter(([name]) => PROTOCOL_HEADER.test(name));
  const request = new Request("http://localhost/mcp", { method: "POST", headers, signal });
  // No tool list ever changes, and a subscription would be a stream that no limit counts.
  return createMcpHandler(() => mcpServer(ask), { maxSubscriptions: 0 }).fetch(request, { parsedBody: body });
}
