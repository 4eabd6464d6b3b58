// Apart from the registry, so that the schemas stay out of the browser.
import { z } from "zod";
import type { Fields } from "@/lib/base/fields";
import { derived } from "@/lib/store/derived";
import { type Described, type OperationName, OPERATIONS, type ReplyOf } from "./registry";
import schemas from "./replies.schema.json";

/** An operation with JSON Schema for its parameters and its reply, as OpenAPI and MCP want them. */
export function describeOperation(name: OperationName): Described & Record<"params" | "reply", Fields> {
  const { method, description, events, pathParam, params } = OPERATIONS[name];
  const reply = { ...schemas.replies[name], $defs: schemas.$defs };
  return { method, description, events, pathParam, params: z.toJSONSchema(params, { io: "input" }), reply };
}

const checkerOf = derived((_: object, name: OperationName) =>
  z.fromJSONSchema(describeOperation(name).reply),
);

/** Whether JSON that came from another Sluice is this operation's reply. */
export function isReplyOf<Name extends OperationName>(name: Name, json: unknown): json is ReplyOf<Name> {
  return checkerOf(OPERATIONS[name], name).safeParse(json).success;
}
