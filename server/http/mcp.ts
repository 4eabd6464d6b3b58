import { MCP_PATH } from "@/lib/api/openapi";
import { OPERATIONS } from "@/lib/api/registry";
import type { Route } from "./guard";

export const MCP_ROUTE: Route = {
  method: "POST",
  path: MCP_PATH,
  maxBodyBytes: OPERATIONS.preview.maxBodyBytes,
  handleForFleet: async (request) => (await import("./mcp-answer")).answerMcp(request),
};
