import { type Fields, fieldsAt, textAt, textsAt } from "@/lib/base/fields";
import { describeOperation } from "./describe";
import { COMMON_PARAMS, ERRORS, FOR_SCRIPTS, INTRODUCTION, TAGS } from "./guide";
import { type Described, OPERATION_NAMES, type OperationName } from "./registry";
import schemas from "./replies.schema.json";

export const API_ROOT = "/api/v1/";
export const OPENAPI_PATH = "openapi.json";
export const MCP_PATH = "mcp";

interface Parameter {
  name: string;
  in: "query" | "path";
  description?: string;
  required: boolean;
  schema: Fields;
}

type Content = Record<string, { schema: Fields }>;

export interface Operation {
  operationId: string;
  tags: (keyof typeof TAGS)[];
  summary: string;
  description: string;
  parameters: (Parameter | { $ref: string })[];
  requestBody?: { required: true; content: Content };
  responses: Record<string, { description: string; content?: Content } | { $ref: string }>;
  /** The command that prints the same JSON. */
  "x-command"?: string;
}

export interface OpenApi {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  security: Record<string, []>[];
  tags: { name: string; description: string }[];
  paths: Record<string, { [Method in Lowercase<Described["method"]>]?: Operation }>;
  components: {
    parameters: Record<string, Parameter>;
    responses: Record<string, { description: string; content: Content }>;
    securitySchemes: Record<string, Fields>;
    schemas: Fields;
  };
}

/** What differs from one running Sluice to the next. */
export interface Deployment {
  version: string;
  basePath: string;
  auth: "none" | "token" | "proxy";
  tokenHeader: string;
  userHeader: string;
}

const asJson = (schema: Fields): Content => ({ "application/json": { schema } });
const refTo = (section: string, name: string): { $ref: string } => ({
  $ref: `#/components/${section}/${name}`,
});

/** The stored schemas refer to `$defs`, which OpenAPI keeps elsewhere. */
function relocated(schema: object): Fields {
  return fieldsAt(JSON.parse(JSON.stringify(schema).replaceAll('"#/$defs/', '"#/components/schemas/'))) ?? {};
}

const ERROR_REPLY = {
  type: "object",
  required: ["error"],
  properties: {
    error: {
      type: "object",
      required: ["code", "message"],
      properties: { code: { type: "string" }, message: { type: "string" } },
    },
  },
};

const JSON_RPC = { type: "object", required: ["jsonrpc"] };

const COMMON_PARAMETERS = Object.keys(COMMON_PARAMS).map((name) => refTo("parameters", name));

const ERROR_RESPONSES = Object.fromEntries(
  Object.keys(ERRORS).map((status) => [status, refTo("responses", status)]),
);

/** An object's schema, as one parameter for each of its fields. */
export function parametersOf(params: Fields, pathParam?: string): Parameter[] {
  return Object.keys(fieldsAt(params, "properties") ?? {}).map((name) => ({
    name,
    in: name === pathParam ? "path" : "query",
    description: textAt(params, "properties", name, "description"),
    required: textsAt(params, "required").includes(name),
    schema: { ...fieldsAt(params, "properties", name), description: undefined },
  }));
}

function pathOf(name: OperationName): [string, OpenApi["paths"][string]] {
  const { method, description, events, pathParam, params } = describeOperation(name);
  const guide = FOR_SCRIPTS[name];
  const schema = relocated(schemas.replies[name]);
  const operation: Operation = {
    operationId: name.replace(/\W(\w)/g, (_, letter: string) => letter.toUpperCase()),
    tags: [guide ? "For scripts" : "For the pages"],
    summary: guide?.title ?? description,
    description: [description, guide?.details].filter(Boolean).join(" "),
    parameters: [...(method === "GET" ? parametersOf(params, pathParam) : []), ...COMMON_PARAMETERS],
    requestBody: method === "POST" ? { required: true, content: asJson(params) } : undefined,
    responses: {
      200: events
        ? {
            description: "Server-sent events. The schema is that of each event's data.",
            content: { "text/event-stream": { schema } },
          }
        : { description: "The answer.", content: asJson(schema) },
      ...ERROR_RESPONSES,
    },
    "x-command": guide?.command,
  };
  return [API_ROOT + name + (pathParam ? `/{${pathParam}}` : ""), { [method.toLowerCase()]: operation }];
}

/** The routes that are built on the registry, and so are not in it. */
const OTHER_PATHS: OpenApi["paths"] = {
  [API_ROOT + MCP_PATH]: {
    post: {
      operationId: "mcp",
      tags: ["For scripts"],
      summary: "MCP",
      description:
        "Read-only tools over the Model Context Protocol's Streamable HTTP, without sessions. The body is one JSON-RPC message. `at` and `cluster` are the defaults of every tool.",
      parameters: COMMON_PARAMETERS,
      requestBody: { required: true, content: asJson(JSON_RPC) },
      responses: {
        200: {
          description: "The JSON-RPC response, alone or as a server-sent event.",
          content: { ...asJson(JSON_RPC), "text/event-stream": { schema: JSON_RPC } },
        },
        202: { description: "The message was a notification." },
        ...ERROR_RESPONSES,
        400: {
          description: "`bad-input`, or a JSON-RPC error.",
          content: asJson({ anyOf: [refTo("schemas", "ErrorReply"), JSON_RPC] }),
        },
      },
    },
  },
  [API_ROOT + OPENAPI_PATH]: {
    get: {
      operationId: "openapi",
      tags: ["For scripts"],
      summary: "This description",
      description: "The API as OpenAPI 3.1, with this server's base path and way of signing in.",
      parameters: [],
      responses: {
        200: {
          description: "The document.",
          content: asJson({ type: "object", required: ["openapi", "info", "paths"] }),
        },
        ...ERROR_RESPONSES,
      },
    },
  },
};

function securitySchemes({ tokenHeader, userHeader }: Deployment): Record<"token" | "proxy", Fields> {
  return {
    token: {
      ...(tokenHeader.toLowerCase() === "authorization"
        ? { type: "http", scheme: "bearer" }
        : { type: "apiKey", in: "header", name: tokenHeader }),
      description: "With `--auth token`: a token that the cluster's API server accepts.",
    },
    proxy: {
      type: "apiKey",
      in: "header",
      name: userHeader,
      description:
        "With `--auth proxy`: the proxy in front of Sluice signs the caller in, and sets this header itself.",
    },
  };
}

export function openApiFor(deployment: Deployment): OpenApi {
  const { auth, basePath } = deployment;
  return {
    openapi: "3.1.0",
    info: { title: "Sluice", version: deployment.version, description: INTRODUCTION },
    servers: [{ url: basePath || "/" }],
    security: auth === "none" ? [] : [{ [auth]: [] }],
    tags: Object.entries(TAGS).map(([name, description]) => ({ name, description })),
    paths: { ...Object.fromEntries(OPERATION_NAMES.map(pathOf)), ...OTHER_PATHS },
    components: {
      parameters: Object.fromEntries(
        Object.entries(COMMON_PARAMS).map(([name, description]): [string, Parameter] => [
          name,
          { name, in: "query", description, required: false, schema: { type: "string" } },
        ]),
      ),
      responses: Object.fromEntries(
        Object.entries(ERRORS).map(([status, description]) => [
          status,
          { description, content: asJson(refTo("schemas", "ErrorReply")) },
        ]),
      ),
      securitySchemes: securitySchemes(deployment),
      schemas: { ...relocated(schemas.$defs), ErrorReply: ERROR_REPLY },
    },
  };
}
