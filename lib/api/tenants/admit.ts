import { z } from "zod";
import { manifestsParam, pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { compareText } from "@/lib/base/words";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { predict, whyWebhooksUnread, worstOf } from "@/lib/tenants/admit/predict";
import { OPERATIONS, readSubmitted } from "@/lib/tenants/admit/request";
import { tenantLabelOf } from "@/lib/tenants/tenant";

const optionalName = z
  .string()
  .trim()
  .optional()
  .transform((name) => name || undefined);

export const questionParams = {
  namespace: optionalName
    .refine(
      (name) => name === undefined || /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/.test(name),
      "it is not a valid namespace name",
    )
    .describe("For manifests that name none. The default is `default`."),
  operation: z
    .string()
    .toUpperCase()
    .pipe(z.enum(OPERATIONS))
    .default("CREATE")
    .describe("`CREATE`, `UPDATE` or `DELETE`."),
  user: optionalName.describe("The name of whoever would apply them."),
};

const params = z.object({
  ...questionParams,
  manifests: manifestsParam.describe(
    "YAML or JSON: one text, or a list of `{ name, text }`, whose names an error then quotes.",
  ),
  groups: z.array(z.string()).default([]).describe("The groups of whoever would apply them."),
});

export const admitView = defineView(params, (scene, { manifests, ...question }) => {
  const results = predict(scene, readSubmitted(manifests), question);
  const unread = whyWebhooksUnread(scene.cluster).join(" ") || undefined;
  return { prediction: true, operation: question.operation, verdict: worstOf(results), results, unread };
});

const choicesOf = derived((namespaces: readonly KubeObject[]) =>
  namespaces
    .map((namespace) => ({ id: namespace.metadata.name, tenant: tenantLabelOf(namespace) }))
    .sort((left, right) => Number(!left.tenant) - Number(!right.tenant) || compareText(left.id, right.id)),
);

/** Suggestions for the namespace field, those of tenants first. */
export const namespacesView = defineView(
  z.object({ ...pageParams, q: z.string().default("").describe("Part of a namespace's name.") }),
  ({ cluster }, { q, ...page }) =>
    pageOf(
      choicesOf(cluster.list(KINDS.Namespace)).filter(({ id }) => id.includes(q)),
      page,
    ),
);
