// The chart's schema follows from values.yaml: each default gives a type, and the comment above it a description.
import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import { type Fields, fieldsAt } from "@/lib/base/fields";

const VALUES = "deploy/chart/values.yaml";

/** Where the default does not tell. What templates/checks.yaml refuses in better words is left to it. */
const OVERRIDES: Record<string, Fields> = {
  "image.pullPolicy": { enum: ["Always", "IfNotPresent", "Never", "", null] },
  "service.type": { enum: ["ClusterIP", "NodePort", "LoadBalancer", "", null] },
  "oauth2Proxy.cookieSameSite": { enum: ["lax", "strict", "none", "", null] },
  frameAncestors: { type: ["array", "string", "null"] },
  "fleet.members": {
    items: {
      type: "object",
      properties: { name: { type: "string", pattern: "^\\w[\\w.@:-]*$" }, url: { type: "string" } },
      required: ["name", "url"],
      additionalProperties: false,
    },
  },
  "rbac.products": { additionalProperties: { type: ["boolean", "null"] } },
};

/** Kubernetes checks these, and takes more fields than the defaults have. */
const PASSED_ON = ["resources", "oauth2Proxy.resources", "podSecurityContext"];

function commentsIn(text: string): Map<string, string> {
  const comments = new Map<string, string>();
  const parents: string[] = [];
  for (const [, above = "", indent = "", key = ""] of text.matchAll(/^((?: *#.*\n)*)( *)(\w+):/gm)) {
    parents.splice(indent.length / 2, Infinity, key);
    if (above) comments.set(parents.join("."), above.replace(/\s*^ *# ?/gm, " ").trim());
  }
  return comments;
}

// Null unsets a default. `tag: 1.2` is a number to YAML, and `--set-string replicaCount=2` is text.
function typeOf(value: unknown): Fields {
  if (Array.isArray(value)) return { type: ["array", "null"] };
  if (typeof value === "boolean") return { type: ["boolean", "null"] };
  if (typeof value === "number")
    return { type: ["integer", "string", "null"], pattern: "^[0-9]+$", minimum: 0 };
  if (typeof value === "string") return { type: ["string", "number", "null"] };
  return value === null ? {} : { type: ["object", "null"] };
}

export function valuesSchema(): string {
  const text = readFileSync(VALUES, "utf8");
  const comments = commentsIn(text);

  function propertiesOf(value: unknown, parents: string[]): Fields {
    const entries = Object.entries(fieldsAt(value) ?? {}).map(([key, field]): [string, Fields] => {
      const path = [...parents, key].join(".");
      const isClosed = Object.keys(fieldsAt(field) ?? {}).length > 0 && !PASSED_ON.includes(path);
      const fields = isClosed && {
        properties: propertiesOf(field, [...parents, key]),
        additionalProperties: false,
      };
      return [key, { description: comments.get(path), ...typeOf(field), ...fields, ...OVERRIDES[path] }];
    });
    return Object.fromEntries(entries);
  }

  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    $comment: "Generated from values.yaml by `npm run generate`.",
    type: "object",
    // A parent chart adds the last two.
    properties: { ...propertiesOf(load(text), []), global: {}, enabled: {} },
    patternProperties: { "^x-": { description: "Free for YAML anchors." } },
    additionalProperties: false,
  };
  const json = JSON.stringify(schema, null, 2);
  return `${json.replace(/\[\n[^\]]*\]/g, (list) => list.replace(/\n\s*/g, "").replaceAll(",", ", "))}\n`;
}
