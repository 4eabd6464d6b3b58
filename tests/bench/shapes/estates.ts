// Estates in the shapes that real ones have. Each has about `size` Flux objects, and one and a half times as many others.
import {
  BUILD_ERROR,
  cannotFetch,
  causeOf,
  NO_ARTIFACT,
  podsWaiting,
  waitingFor,
} from "@/tests/bench/causes";
import {
  FLUX_PER_TEAM,
  inventory,
  isFailing,
  sharedObjects,
  type Team,
  teamObjects,
  teamOf,
  times,
} from "@/tests/bench/estate";
import { workload } from "@/tests/bench/workloads";
import type { Manifest } from "@/tests/support/kube-client";
import { failing, kustomization, ownedBy } from "@/tests/support/manifests";

export interface Shape {
  title: string;
  teamAt(index: number): Team;
  /** The share of the Flux objects that are not the teams'. */
  share?: number;
  /** What there is beside the teams. The Kustomization `shared/focus` comes last. */
  more?(size: number): Iterable<Manifest>;
}

const oneCause = (index: number): Team => ({
  ...teamOf(index),
  cause: isFailing(index) ? BUILD_ERROR : undefined,
});

const focusOn = (members: Manifest[]) =>
  kustomization("shared/focus", { status: { inventory: inventory("shared", "focus", members) } });

const WORD = "a".repeat(96 * 1024);
const LONG_WORDS = [
  causeOf(...NO_ARTIFACT, (kind, _, here) =>
    kind === "GitRepository" ? cannotFetch(here, WORD) : undefined,
  ),
  causeOf("BuildFailed", () => `kustomize build failed: ${WORD}`),
  causeOf("HealthCheckFailed", () => `health check failed after 5m0s: timeout waiting for: [${WORD}]`),
  causeOf(
    "ReconciliationFailed",
    () => WORD,
    (kind, name) =>
      kind === "HelmRelease" && name === "release-0" ? failing("UpgradeFailed", WORD) : undefined,
  ),
];

const OUTAGE = causeOf(...NO_ARTIFACT, (kind, name, here) => {
  const why = "dial tcp: lookup git.example.com: no such host";
  if (kind === "GitRepository") return cannotFetch(here, why);
  if (kind === "HelmRepository" || kind === "HelmChart")
    return { ...failing("Failed", `failed to fetch Helm repository index: ${why}`), artifact: undefined };
  if (kind === "HelmRelease") return failing("SourceNotReady", "HelmChart is not ready");
  if (kind !== "Kustomization") return podsWaiting("CrashLoopBackOff", 12)(kind, name);
  if (name === "root" || name === "app-10") return failing(NO_ARTIFACT[0], NO_ARTIFACT[1]());
  return /^app-\d\d$/.test(name) ? waitingFor(`${here}app-10`) : undefined;
});

export const SHAPES: Record<string, Shape> = {
  spread: { title: "a namespace for each team", teamAt: oneCause },
  single: {
    title: "everything in one namespace",
    teamAt: (index) => ({ ...oneCause(index), namespace: "flux-system", prefix: `${teamOf(index).name}-` }),
  },
  mixed: { title: "mixed causes", teamAt: teamOf },
  root: {
    title: "a root with a Kustomization in each of many namespaces",
    teamAt: teamOf,
    share: 0.3,
    *more(size) {
      const spec = { sourceRef: { kind: "GitRepository", namespace: "shared", name: "repo" } };
      const children = times(size * 0.3, (index) =>
        kustomization(`tenant-${index}/apps`, { parent: "shared/focus", spec }),
      );
      for (const child of children) {
        const metadata = { name: child.metadata.namespace!, labels: ownedBy("shared/platform") };
        yield* [{ apiVersion: "v1", kind: "Namespace", metadata }, child];
      }
      yield focusOn(children);
    },
  },
  layer: {
    title: "a layer with very many Deployments",
    teamAt: teamOf,
    *more(size) {
      const deployments = [];
      for (let index = 0; index < size / 2; index++) {
        const [deployment, ...rest] = workload("shared", `service-${index}`, 1);
        deployment!.metadata.labels = ownedBy("shared/focus");
        deployments.push(deployment!);
        yield* [deployment!, ...rest];
      }
      yield focusOn(deployments);
    },
  },
  word: {
    title: "a 96 KB word in messages",
    teamAt: (index) => ({
      ...teamOf(index),
      ...(isFailing(index) && index < 16 && { cause: LONG_WORDS[index / 4] }),
    }),
  },
  outage: { title: "a whole-estate outage", teamAt: (index) => ({ ...teamOf(index), cause: OUTAGE }) },
};

export const teamsIn = ({ share = 0 }: Shape, size: number) =>
  Math.round((size * (1 - share)) / FLUX_PER_TEAM);

export function* objectsOf(shape: Shape, size: number): Iterable<Manifest> {
  yield* sharedObjects();
  for (let team = 0; team < teamsIn(shape, size); team++) yield* teamObjects(shape.teamAt(team));
  yield* shape.more?.(size) ?? [focusOn([])];
}
