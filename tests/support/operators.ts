// A small Orkestra operator for tests: Apps, and Events about their databases.
import { dump } from "js-yaml";
import { event } from "./manifests";

export const NOW = "2026-12-01T12:00:00Z";
export const OPERATOR = "orkestra-system/shop/app";
export const APP = { apiVersion: "apps.example.com/v1", kind: "App" };
export const API_TYPES = { group: "apps.example.com", version: "v1", kind: "App", plural: "apps" };
export const TO_ORDERS = { keyFrom: { namespace: "shop", name: "orders" } };

export function katalogText(entry: object, top: object = {}) {
  const spec = { crds: { app: { apiTypes: API_TYPES, ...entry } } };
  return dump({
    apiVersion: "orkestra.orkspace.io/v1",
    kind: "Katalog",
    metadata: { name: "shop" },
    spec,
    ...top,
  });
}

export function configMap(text: string, metadata: object = {}, key = "katalog.yaml") {
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { namespace: "orkestra-system", name: "orkestra-katalog", ...metadata },
    data: { [key]: text },
  };
}

/** A Katalog in its ConfigMap, from the parts of its one entry. */
export function katalog({ events, watch, preReconcile, entry, top }: Record<string, object | undefined>) {
  const operatorBox = JSON.parse(JSON.stringify({ observe: { events, watch }, preReconcile }));
  return configMap(katalogText({ operatorBox, ...entry }, top));
}

export function app(key: string, spec: object = {}, { metadata = {}, ...rest }: Record<string, object> = {}) {
  const [namespace, name] = key.split("/") as [string, string];
  return { ...APP, metadata: { namespace, name, generation: 1, ...metadata }, spec, ...rest };
}

export function databaseEvent(key: string, fields: object = {}, metadata: object = {}) {
  const [namespace, name] = key.split("/") as [string, string];
  const regarding = { apiVersion: "db.example.com/v1", kind: "Database", namespace, name: "orders-db" };
  return {
    ...event(namespace, name, { reason: "DatabaseReady", regarding, ...fields }),
    metadata: { namespace, name, ...metadata },
  };
}

export function runtime({ configMapName = "orkestra-katalog", file = "katalog.yaml", replicas = 2 } = {}) {
  const labels = { "orkestra.orkspace.io/komponent": "runtime" };
  const container = {
    name: "runtime",
    image: "registry.example.com/orkestra:0.7.17",
    args: ["run", "--file", `/etc/orkestra/katalog/${file}`],
    volumeMounts: [{ name: "katalog", mountPath: "/etc/orkestra/katalog" }],
  };
  const pod = {
    serviceAccountName: "orkestra",
    containers: [container],
    volumes: [{ name: "katalog", configMap: { name: configMapName } }],
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace: "orkestra-system", name: "orkestra-runtime", labels },
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  };
}

export function lease(spec: object = {}) {
  return {
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { namespace: "orkestra-system", name: "orkestra-konductor" },
    spec: { holderIdentity: "orkestra-runtime-0", leaseDurationSeconds: 15, ...spec },
  };
}
