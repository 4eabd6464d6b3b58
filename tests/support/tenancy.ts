// The Multi Tenant Operator as its documentation describes it, written out so that it can check Sluice's catalogue.
import { CURRENT_CA } from "@/server/demo/estate/certificates";
import type { Manifest } from "./kube-client";

export const HOME = "mto";
export const GROUP = "tenantoperator.stakater.com";
export const LONG_AGO = "2026-10-01T00:00:00Z";

export function manifest(
  apiVersion: string,
  kind: string,
  id: string,
  body: object = {},
  metadata: object = {},
): Manifest {
  const [name, namespace] = id.split("/").reverse();
  return {
    apiVersion,
    kind,
    metadata: { name: name!, namespace, creationTimestamp: LONG_AGO, ...metadata },
    ...body,
  };
}

export const tenant = (name: string, spec: object = {}, metadata: object = {}) =>
  manifest(`${GROUP}/v1beta3`, "Tenant", name, { spec: { quota: "small", ...spec } }, metadata);

export const quota = (name: string, body: object = {}) => manifest(`${GROUP}/v1beta1`, "Quota", name, body);

export const namespace = (name: string, owner?: string) =>
  manifest("v1", "Namespace", name, {}, { labels: owner && { "stakater.com/tenant": owner } });

export function deployment(
  id: string,
  { replicas = 1, ready = replicas, env = {} }: { replicas?: number; ready?: number; env?: object } = {},
) {
  const labels = { app: id.split("/")[1] };
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  const ports = [{ name: "https", containerPort: 9443 }];
  const containers = [{ name: "manager", image: "registry.example.com/manager:1", env: variables, ports }];
  return manifest("apps/v1", "Deployment", id, {
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
    },
    status: { replicas, readyReplicas: ready },
  });
}

export const service = (id: string, spec: object = {}) =>
  manifest("v1", "Service", id, {
    spec: { selector: { app: id.split("/")[1] }, ports: [{ port: 443, targetPort: 9443 }], ...spec },
  });

export function endpoints(id: string, ...ready: (boolean | undefined)[]) {
  const list = ready.map((isReady, index) => ({
    addresses: [`192.0.2.${index + 1}`],
    conditions: { ready: isReady },
  }));
  const body = { addressType: "IPv4", ports: [{ name: "", port: 9443 }], endpoints: list };
  return manifest("discovery.k8s.io/v1", "EndpointSlice", id, body, {
    labels: { "kubernetes.io/service-name": id.split("/")[1] },
  });
}

export const backend = (id: string, options: Parameters<typeof deployment>[1] = {}) => [
  deployment(id, options),
  service(id),
  endpoints(id, (options.ready ?? options.replicas ?? 1) > 0),
];

export const rule = (
  group: string,
  resources: string[],
  operations = ["CREATE", "UPDATE"],
  rest: object = {},
) => ({
  apiGroups: [group],
  apiVersions: ["*"],
  resources,
  operations,
  ...rest,
});

export function hook(
  name: string,
  rules: object[],
  { at = `${HOME}/answers`, caBundle = CURRENT_CA, ...rest }: Record<string, unknown> = {},
) {
  const [namespace, service] = String(at).split("/");
  const clientConfig = { service: { namespace, name: service }, caBundle };
  return { name, rules, clientConfig, admissionReviewVersions: ["v1"], sideEffects: "None", ...rest };
}

export const configuration = (name: string, webhooks: object[], type = "Validating") =>
  manifest("admissionregistration.k8s.io/v1", `${type}WebhookConfiguration`, name, { webhooks });

const ALL = ["CREATE", "UPDATE", "DELETE"];

export const staticHooks = (rest: object = {}) => [
  hook("vtenant.kb.io", [rule(GROUP, ["tenants"])], { ...rest }),
  hook("vquota.kb.io", [rule(GROUP, ["quotas"], ["DELETE"])], { ...rest }),
  hook("vintegrationconfig.kb.io", [rule(GROUP, ["integrationconfigs"])], { ...rest }),
  hook("vnamespace.kb.io", [rule("", ["namespaces"], ALL)], { failurePolicy: "Ignore", ...rest }),
  hook("vrolebinding.kb.io", [rule("rbac.authorization.k8s.io", ["rolebindings"], ALL)], {
    failurePolicy: "Ignore",
    ...rest,
  }),
];

const WORKLOADS = [
  rule("", ["pods"]),
  rule("apps", ["deployments", "replicasets", "statefulsets", "daemonsets"]),
  rule("batch", ["jobs", "cronjobs"]),
];

export const DYNAMIC_RULES = {
  "tenant-storage": [rule("", ["persistentvolumeclaims"])],
  "tenant-ingress-classname": [rule("networking.k8s.io", ["ingresses"])],
  "tenant-ingress-hostname": [rule("networking.k8s.io", ["ingresses"])],
  "tenant-route-hostname": [rule("route.openshift.io", ["routes"])],
  "tenant-pod-priority": WORKLOADS,
  "tenant-pod-service-account": WORKLOADS,
  "tenant-pod-image-registry": WORKLOADS,
};

export const dynamic = (name: keyof typeof DYNAMIC_RULES, rest: object = {}) =>
  configuration(name, [hook(`v${name}.kb.io`, DYNAMIC_RULES[name], { ...rest })]);

export const SWITCHED_ON = {
  ENABLE_WEBHOOKS: "true",
  ENABLE_ADMISSION_WEBHOOKS: "true",
  BYPASSED_GROUPS: "repair, system:masters",
};
export const CONTROLLER = { TENANT_CONTROLLER: "true", PLATFORM_TYPE: "Kubernetes" };

/** A healthy installation with no tenant. None of its names is a default one. */
export const operator = (hooks: object = {}) => [
  namespace(HOME),
  ...backend(`${HOME}/answers`, { env: SWITCHED_ON }),
  deployment(`${HOME}/registers`, { env: CONTROLLER }),
  quota("small"),
  configuration("fixed", staticHooks(hooks)),
];
