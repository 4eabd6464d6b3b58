// The benchmark's cluster. Each team has a namespace, 50 Flux objects, 50 Pods, a Tenant and 5 primary CRs.
import { minimalCrd, TENANCY_CRDS } from "@/tests/support/crds";
import type { Manifest } from "@/tests/support/kube-client";
import { type Cause, CAUSES, waitingFor } from "./causes";
import { workload } from "./workloads";
import * as flux from "@/tests/support/manifests";

export const FLUX_PER_TEAM = 50;
export const APPS = 23;
export const RELEASES = 12;
export const CHAIN = 10;
export const WEBSITES = 5;
export const DEPLOYED = 10;
export const PODS_EACH = 5;

const WEBSITE = "web.example.com/v1";
const TENANCY = "tenantoperator.stakater.com";
export const CRDS = [...TENANCY_CRDS, minimalCrd(WEBSITE, "Website")];

export const times = <Item>(amount: number, make: (index: number) => Item) =>
  Array.from({ length: amount }, (_, index) => make(index));
export const teamName = (team: number) => `team-${String(team).padStart(3, "0")}`;
/** One team in four has a failing chain of ten, which makes 5% of the Flux objects. */
export const isFailing = (team: number) => team % 4 === 0;

export interface Team {
  name: string;
  namespace: string;
  /** Begins each name, where teams share a namespace. */
  prefix: string;
  /** Why its first chain fails. */
  cause?: Cause;
}

/** In its own namespace. The failing teams take the causes in turn. */
export function teamOf(index: number): Team {
  const name = teamName(index);
  const cause = isFailing(index) ? CAUSES[(index / 4) % CAUSES.length] : undefined;
  return { name, namespace: name, prefix: "", cause };
}

const OTHER_KINDS = [
  "networking.k8s.io_Ingress",
  "autoscaling_HorizontalPodAutoscaler",
  "policy_PodDisruptionBudget",
  "monitoring.coreos.com_ServiceMonitor",
  "cert-manager.io_Certificate",
  "rbac.authorization.k8s.io_Role",
];

export function inventory(namespace: string, name: string, members: Manifest[]) {
  const real = members.map(({ apiVersion, kind, metadata }) => {
    const [group, v] = apiVersion.split("/");
    return { id: `${metadata.namespace}_${metadata.name}_${group}_${kind}`, v };
  });
  const others = times(Math.max(0, 30 - real.length), (index) => ({
    id: `${namespace}_${name}-part-${index}_${OTHER_KINDS[index % OTHER_KINDS.length]}`,
    v: "v1",
  }));
  return { entries: [...real, ...others] };
}

export const buildFailure = (detail: string) =>
  flux.failing("BuildFailed", `kustomize build failed: ${detail}`);

function app({ namespace, prefix, cause }: Team, index: number, deployment: Manifest[]) {
  const name = `${prefix}app-${index}`;
  const before =
    index === 0 || index === CHAIN ? undefined : `${prefix}app-${index < CHAIN ? index - 1 : CHAIN}`;
  const isWaiting = cause && before && index < CHAIN;
  return flux.kustomization(`${namespace}/${name}`, {
    parent: `${namespace}/${prefix}root`,
    spec: { dependsOn: before && [{ name: before }], sourceRef: repositoryOf(prefix) },
    status: {
      inventory: inventory(namespace, name, deployment),
      ...(isWaiting && waitingFor(`${namespace}/${before}`)),
    },
  });
}

const repositoryOf = (prefix: string) => ({ kind: "GitRepository", name: `${prefix}repo` });
const chartOf = (prefix: string) => ({
  chart: "app",
  sourceRef: { kind: "HelmRepository", name: `${prefix}charts` },
});

function release({ namespace, prefix }: Team, index: number) {
  const name = `${prefix}release-${index}`;
  return flux.helmRelease(`${namespace}/${name}`, {
    parent: `${namespace}/${prefix}root`,
    spec: { chart: { spec: chartOf(prefix) } },
    status: { helmChart: `${namespace}/${namespace}-${name}`, inventory: inventory(namespace, name, []) },
  });
}

export function teamObjects(given: number | Team): Manifest[] {
  const team = typeof given === "number" ? teamOf(given) : given;
  const objects = healthyObjects(team);
  return team.cause ? team.cause(team, objects) : objects;
}

function healthyObjects(team: Team): Manifest[] {
  const { namespace, prefix } = team;
  const here = `${namespace}/${prefix}`;
  const workloads = times(DEPLOYED, (index) => workload(namespace, `${prefix}app-${index}`, PODS_EACH));
  const children = [
    flux.helmRepository(`${here}charts`, { parent: `${here}root` }),
    ...times(APPS, (index) => app(team, index, workloads[index]?.slice(0, 1) ?? [])),
    ...times(RELEASES, (index) => release(team, index)),
  ];
  return [
    {
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: team.name, labels: { "stakater.com/tenant": team.name } },
    },
    flux.gitRepository(`${here}repo`),
    flux.kustomization(`${here}root`, {
      spec: { sourceRef: repositoryOf(prefix) },
      status: { inventory: inventory(namespace, `${prefix}root`, children) },
    }),
    ...children,
    ...times(RELEASES, (index) =>
      flux.helmChart(`${namespace}/${namespace}-${prefix}release-${index}`, { spec: chartOf(prefix) }),
    ),
    ...workloads.flat(),
    {
      apiVersion: `${TENANCY}/v1beta3`,
      kind: "Tenant",
      metadata: { name: team.name },
      spec: {
        quota: "standard",
        accessControl: { owners: { groups: [`${team.name}-leads`] } },
        imageRegistries: { allowed: ["registry.example.com"] },
        namespaces: { withoutTenantPrefix: [team.name] },
      },
      status: { deployedNamespaces: [team.name] },
    },
    ...times(WEBSITES, (index) => ({
      apiVersion: WEBSITE,
      kind: "Website",
      metadata: { namespace, name: `${prefix}site-${index}` },
      spec: { active: index > 0, replicas: 2 },
      status: { phase: "Ready" },
    })),
  ];
}

const KATALOG = `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata: { name: websites }
spec:
  crds:
    website:
      apiTypes: { group: web.example.com, version: v1, kind: Website, plural: websites }
      operatorBox:
        observe:
          events:
            dbReady: { reason: DatabaseReady, keyFrom: { label: website } }
        preReconcile:
          enqueueGate:
            when: [{ field: spec.active, equals: "true" }]
`;

/** Every viewer sees this failure, and it blocks enough to be on the first page of every inbox. */
export const PROBE = flux.kustomization("shared/platform", { status: buildFailure("missing base") });

export function sharedObjects(): Manifest[] {
  const dependent = { spec: { dependsOn: [{ name: "platform" }] }, status: waitingFor("shared/platform") };
  return [
    ...["source", "kustomize", "helm"].flatMap((name) => workload("flux-system", `${name}-controller`, 1)),
    flux.gitRepository("shared/repo"),
    PROBE,
    ...times(2 * CHAIN, (index) => flux.kustomization(`shared/addon-${index}`, dependent)),
    { apiVersion: `${TENANCY}/v1beta1`, kind: "Quota", metadata: { name: "standard" } },
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { namespace: "orkestra-system", name: "orkestra-katalog" },
      data: { "katalog.yaml": KATALOG },
    },
  ];
}

/** One failure with `length - 1` Kustomizations in a row behind it. */
export function deepChain(length: number): Manifest[] {
  const link = (index: number) =>
    flux.kustomization(`deep/link-${index}`, {
      spec: { dependsOn: index > 0 ? [{ name: `link-${index - 1}` }] : undefined },
      status: index > 0 ? waitingFor(`deep/link-${index - 1}`) : buildFailure("missing base"),
    });
  return [flux.gitRepository("deep/repo"), ...times(length, link)];
}
