// What a kind's status says when it is not synced. Viewers with few rights read these too, so none names an object.
import type { KindStatus } from "@/lib/store/coverage";
import { type Kind, KINDS, KNOWN_KINDS } from "@/lib/store/kinds";
import { ApiError } from "@/server/kube/api";
import { EXPIRED } from "@/server/kube/collection";
import type { Resource } from "@/server/kube/paths";

export function missingRule({ group, plural }: Pick<Resource, "group" | "plural">): string {
  return `Add this rule to its ClusterRole: { apiGroups: ["${group}"], resources: ["${plural}"], verbs: ["list", "watch"] }`;
}

export function forbidden(kind: Kind, served: Resource | undefined): KindStatus {
  const resource = served ?? KNOWN_KINDS.find(({ id }) => id === kind.id);
  const advice = resource ? missingRule(resource) : "Bind its account to the ClusterRole system:discovery.";
  // An account that is refused the first of Flux's kinds is most likely a team's.
  const hint =
    kind.id === KINDS.Kustomization.id
      ? " Or, if its rights are in a few namespaces, name them with --watch-namespace."
      : "";
  return {
    state: "forbidden",
    deniedTo: "sluice",
    reason: `Sluice may not list this kind. ${advice}${hint}`,
  };
}

export function notInstalled({ id }: Kind): KindStatus {
  return { state: "not-installed", reason: `The cluster does not serve ${id}.` };
}

export function troubleIn(error: unknown): string {
  if (!(error instanceof ApiError)) return "Sluice failed to read this kind; its log says why.";
  switch (error.apiStatus) {
    case 0:
      return "The connection to the API server was lost.";
    case EXPIRED:
      return "Changes were missed, so this kind is being listed again.";
    case 429:
      return "The API server is throttling Sluice (429), which waits as long as it is asked to.";
    default:
      return /conversion webhook/i.test(error.message)
        ? "The API server cannot serve this kind, because its conversion webhook fails."
        : `The API server answers ${error.apiStatus} for this kind; Sluice's log has its message.`;
  }
}
