import { z } from "zod";
import { defineView } from "@/lib/api/view";
import { BadInput, Forbidden, NotFound } from "@/lib/base/errors";
import type { Fields } from "@/lib/base/fields";
import { matchesSelector, parseSelector } from "@/lib/kube/selectors";
import { whyUnseen } from "@/lib/kube/unseen";
import type { Cluster } from "@/lib/store/cluster";
import { apiVersionOf, type Kind, KNOWN_KINDS } from "@/lib/store/kinds";
import { redactedManifest, visibleObject } from "./yaml";

// A Namespace's own subresources look like lists within it.
const API_PATH =
  /^(?:api|apis\/([^/]+))\/([^/]+)\/(?:namespaces\/([^/]+)\/(?!(?:status|finalize)$))?([^/]{1,253})(?:\/([^/]+))?(\/.*)?$/s;

const apiPath = z.string().transform((path) => {
  const [, group = "", version, namespace, plural, name, subresource] = API_PATH.exec(path) ?? [];
  if (!version || !plural)
    throw new BadInput("Name a list or an object, such as api/v1/namespaces/shop/pods.");
  if (!group && plural === "secrets") throw new Forbidden("Sluice never reads Secrets.");
  if (subresource || plural === "watch" || plural === "proxy")
    throw new Forbidden("Sluice serves only get and list, and no subresource, watch or proxy.");
  return { group, version, namespace, plural, name };
});

const params = z.object({
  path: apiPath.describe("A Kubernetes API path, such as `api/v1/namespaces/shop/pods`."),
  labelSelector: z.string().optional().describe("As in Kubernetes."),
  fieldSelector: z.string().optional().describe("As in Kubernetes."),
  limit: z.coerce
    .number<number>()
    .int()
    .min(1)
    .max(5000)
    .default(500)
    .describe("The most items of a list to give, up to 5,000."),
  continue: z.string().optional().describe("For the next page: the last reply's `metadata.continue`."),
  watch: z.enum(["false", "0"], "Sluice serves no watch").optional().describe("Sluice serves no watch."),
});
type Request = z.output<typeof params>;

/** Which of these kinds a path names. */
export function kindAt<Served extends Kind & { plural?: string; namespaced: boolean }>(
  kinds: readonly Served[],
  { group, plural, namespace }: Request["path"],
): Served {
  const kind = kinds.find((served) => served.group === group && served.plural === plural);
  if (kind && (kind.namespaced || !namespace)) return kind;
  throw new NotFound(`There are no ${plural} to read at this path.`);
}

/** A snapshot and the demo have no API server, so they answer with the trimmed objects that Sluice holds. */
function held(cluster: Cluster, { path, labelSelector = "", fieldSelector, ...page }: Request): Fields {
  const { namespace, name } = path;
  const kind = kindAt(KNOWN_KINDS, path);
  const apiVersion = apiVersionOf(path);
  if (name) return visibleObject(cluster, { apiVersion, kind: kind.kind, namespace, name });
  if (fieldSelector) throw new BadInput("Only a real cluster takes a fieldSelector.");
  const Refusal = cluster.mayList(kind, namespace) ? NotFound : Forbidden;
  if (!cluster.isComplete(kind, namespace)) throw new Refusal(whyUnseen(cluster, kind, namespace));
  const selector = parseSelector(labelSelector);
  const all = (namespace ? cluster.listIn(kind, namespace) : cluster.list(kind)).filter(({ metadata }) =>
    matchesSelector(selector, metadata.labels),
  );
  const start = Number(page.continue) || 0;
  const end = start + page.limit;
  const metadata = end < all.length ? { continue: String(end), remainingItemCount: all.length - end } : {};
  return { apiVersion, kind: `${kind.kind}List`, metadata, items: all.slice(start, end) };
}

export const k8sView = defineView(params, ({ cluster }, request, fetched?: Fields) =>
  redactedManifest(fetched ?? held(cluster, request)),
);
