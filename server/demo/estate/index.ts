// Three layers, with one source and one identity in each namespace: `crds`, `namespaces` and the platform's domains
// are applied by hand, and `namespaces` applies each team's Kustomization.
import type { Fields } from "@/lib/base/fields";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { charts, controllers, kustomization, reference, release, sourceAndIdentity } from "./flux";
import { CERT_MANAGER_DEFINITIONS, CERTIFICATE, ISSUER } from "./issuance";
import { annotated, definition, manifest, ownedBy, PRUNE_GUARD } from "./manifest";
import { app, database, leaderLease, orkestra } from "./operator";
import { registrations, tenantOperator, tenants } from "./tenancy";
import { claim, node, NODES, service, volumeOf, workload } from "./workloads";

const DOMAINS = ["platform-network", "platform-data", "platform-policy", "platform-runtime"];

const after = (...paths: string[]): Fields => ({ dependsOn: paths.map(reference) });

function component(namespace: string, name: string, version: string, ...extra: KubeObject[]): KubeObject[] {
  return release(`${namespace}/${name}`, version, [...workload(namespace, name), ...extra]);
}

function domain(name: string, spec: Fields, contents: KubeObject[]): KubeObject[] {
  const path = `./platform/${name.replace("platform-", "")}`;
  return kustomization(`${name}/${name}`, { path, ...after("platform-cluster/namespaces"), ...spec }, [
    charts(name),
    ...contents,
  ]);
}

const ingressClass = (name: string): KubeObject =>
  manifest(KINDS.IngressClass, name, { spec: { controller: "k8s.io/ingress-nginx" } });

function platform(teamNamespaces: string[]): KubeObject[] {
  const storage = ["fast", "standard"].map((name) =>
    manifest(KINDS.StorageClass, name, { provisioner: "csi.example.com", reclaimPolicy: "Delete" }),
  );
  return [
    ...domain("platform-network", {}, [
      annotated(ingressClass("public"), { "ingressclass.kubernetes.io/is-default-class": "true" }),
      ingressClass("internal"),
      ...component("platform-network", "ingress-nginx", "4.13.2"),
      ...component("platform-network", "cert-manager", "1.19.1"),
      ISSUER,
    ]),
    ...domain("platform-data", { wait: true, retryInterval: "20s" }, [
      ...storage,
      ...component(
        "platform-data",
        "postgres-operator",
        "1.14.0",
        definition("Database", "databases.example.com"),
      ),
      ...component("platform-data", "redis-operator", "0.22.1"),
    ]),
    ...domain("platform-policy", {}, [
      ...component("platform-policy", "kyverno", "3.5.2"),
      ...release("platform-policy/multi-tenant-operator", "1.9.1", tenantOperator()),
      ...tenants(teamNamespaces),
    ]),
    ...domain("platform-runtime", {}, release("platform-runtime/orkestra", "0.7.17", orkestra())),
  ];
}

function deployed(namespace: string): KubeObject[] {
  const name = namespace.slice(namespace.indexOf("-") + 1);
  return [...workload(namespace, name), ...service(namespace, name)];
}

function shopApp(name: string, spec?: Fields): KubeObject[] {
  return [app(name, spec), ownedBy(database(`shop-${name}`, `${name}-db`), app(name))];
}

type Teams = Record<string, [spec: Fields, contents: KubeObject[]]>;

const TEAMS: Teams = {
  "shop-orders": [
    after("platform-data"),
    [...shopApp("orders"), claim("shop-orders", "orders-archive", "200Gi")],
  ],
  "shop-catalog": [after("platform-data"), shopApp("catalog", { tier: "silver" })],
  "shop-checkout": [after("shop-orders", "payments-api"), shopApp("checkout")],
  "shop-storefront": [after("platform-network"), [app("storefront", { tier: "bronze" })]],
  "payments-ledger": [
    after("platform-data"),
    [
      database("payments-ledger", "ledger-db"),
      annotated(claim("payments-ledger", "ledger-journal", "500Gi"), PRUNE_GUARD),
    ],
  ],
  "payments-api": [after("payments-ledger"), []],
  "data-reports": [
    after("platform-data"),
    [charts("data-reports"), ...component("data-reports", "dashboards", "2.4.0")],
  ],
  "data-search": [{ wait: true, timeout: "30s" }, []],
  "support-portal": [
    after("platform-network"),
    [charts("support-portal"), ...component("support-portal", "helpdesk", "6.5.1")],
  ],
  "support-docs": [{ wait: true, timeout: "30s" }, [CERTIFICATE]],
};

export function namespace(name: string, labels = {}): KubeObject {
  const body = { status: { phase: "Active" } };
  return annotated(
    manifest(KINDS.Namespace, name, body, { "kubernetes.io/metadata.name": name, ...labels }),
    PRUNE_GUARD,
  );
}

function team([name, [spec, contents]]: [string, [Fields, KubeObject[]]]): KubeObject[] {
  return [
    namespace(name, { "stakater.com/tenant": name.split("-")[0], "example.com/gitops": "enabled" }),
    ...kustomization(`${name}/${name}`, { path: `./apps/${name}`, ...spec }, [
      ...deployed(name),
      ...contents,
    ]),
  ];
}

/** Every object of the demo, healthy, before Flux has made its first pass. */
export function estate(moreTeams: Teams = {}): KubeObject[] {
  const teams = { ...TEAMS, ...moreTeams };
  const teamNamespaces = Object.keys(teams);
  const generated = {
    "app.kubernetes.io/managed-by": "kyverno",
    "generate.kyverno.io/policy-name": "namespace-gitops",
  };
  const objects = [
    namespace("platform-cluster"),
    ...sourceAndIdentity("platform-cluster"),
    ...controllers("platform-cluster"),
    ...kustomization("platform-cluster/crds", { path: "./crds", prune: false, wait: true }, [
      charts("platform-cluster"),
      ...release("platform-cluster/cert-manager-crds", "1.19.1", CERT_MANAGER_DEFINITIONS),
      ...release("platform-cluster/prometheus-crds", "24.0.1", [
        definition("ServiceMonitor", "monitoring.coreos.com"),
      ]),
    ]),
    ...kustomization(
      "platform-cluster/namespaces",
      { path: "./namespaces", prune: false, ...after("platform-cluster/crds") },
      [
        ...DOMAINS.flatMap((name) => [namespace(name), ...sourceAndIdentity(name)]),
        ...Object.entries(teams).flatMap(team),
      ],
    ),
    ...platform(teamNamespaces),
    ...teamNamespaces.flatMap((name) => sourceAndIdentity(name, generated)),
    ...registrations(),
    leaderLease(),
    ...NODES.map(node),
  ];
  return [...objects, ...objects.filter(({ kind }) => kind === "PersistentVolumeClaim").map(volumeOf)];
}
