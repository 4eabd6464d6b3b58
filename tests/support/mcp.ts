// The official MCP client, on either transport.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { COMMAND, isolatedEnv } from "./sluice";

/** `legacy` is the protocol of 2025, with its handshake. `auto` takes the newest. */
async function connect(transport, mode: "legacy" | "auto") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  /** The reply as a model gets it: the text. */
  const call = async (name: string, given: object = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: given });
    const { text } = content[0];
    return { ...(text.startsWith("{") ? JSON.parse(text) : { text }), isError };
  };
  return { client, call };
}

export function mcpOverStdio(args: string[], env = {}) {
  const program = { command: process.execPath, args: [COMMAND, "mcp", ...args], env: isolatedEnv(env) };
  return connect(new StdioClientTransport({ ...program, stderr: "ignore" }), "legacy");
}

export function mcpOverHttp(url: string, token?: string, mode: "legacy" | "auto" = "legacy") {
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  return connect(new StreamableHTTPClientTransport(new URL(`${url}/api/v1/mcp`), { requestInit }), mode);
}
