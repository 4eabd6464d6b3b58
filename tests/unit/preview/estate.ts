// A repository as a map from each Kustomization to its manifests, and the cluster that has applied it.
import { OPERATIONS } from "@/lib/api/registry";
import { inventoryIdOf } from "@/lib/flux/inventory";
import { refId, refOf } from "@/lib/store/ref";
import { gitRepository, helmRelease, kustomization, ownedBy } from "@/tests/support/manifests";
import { sceneOf } from "@/tests/support/scene";

export const GUARD = { "kustomize.toolkit.fluxcd.io/prune": "disabled" };

export const object = (apiVersion, kind, place, fields = {}, annotations = undefined) => {
  const [name, namespace] = place.split("/").reverse();
  return { apiVersion, kind, metadata: { name, namespace, annotations }, ...fields };
};
export const namespace = (name, annotations?) => object("v1", "Namespace", name, {}, annotations);
export const configMap = (place, annotations?) => object("v1", "ConfigMap", place, {}, annotations);
export const claim = (place, spec = {}, annotations?) =>
  object("v1", "PersistentVolumeClaim", place, { spec: { storageClassName: "fast", ...spec } }, annotations);
export const deployment = (place, { app = "web", image = "web:1", volumes = undefined } = {}) =>
  object("apps/v1", "Deployment", place, {
    spec: {
      replicas: 0,
      selector: { matchLabels: { app } },
      template: { metadata: { labels: { app } }, spec: { containers: [{ name: "main", image }], volumes } },
    },
  });
export const crd = (kind, group = "example.com") =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${kind.toLowerCase()}s.${group}`, {
    spec: { group, scope: "Namespaced", names: { kind }, versions: [{ name: "v1", served: true }] },
  });
export const layer = (name, spec = {}) => kustomization(`flux/${name}`, { spec });
export const after = (...names) => ({ dependsOn: names.map((name) => ({ name })) });
export const release = (place, spec = {}) => helmRelease(place, { spec });

const labelled = (name, manifest) => ({
  ...manifest,
  metadata: { ...manifest.metadata, labels: { ...manifest.metadata.labels, ...ownedBy(`flux/${name}`) } },
});

/** `root` is applied by hand. */
export function liveObjects(repository, extra = []) {
  const applied = Object.entries(repository).flatMap(([name, all]) => all.map((one) => labelled(name, one)));
  const withInventory = (one) => {
    const manifests = one.kind === "Kustomization" && repository[one.metadata.name];
    const entries =
      manifests &&
      manifests.map((own) => ({ id: inventoryIdOf(refOf(own)), v: own.apiVersion.split("/").at(-1) }));
    const metadata = { ...one.metadata, finalizers: ["finalizers.fluxcd.io"] };
    return entries ? { ...one, metadata, status: { ...one.status, inventory: { entries } } } : one;
  };
  const volumes = applied
    .filter(({ kind }) => kind === "PersistentVolumeClaim")
    .map(({ metadata }) =>
      object("v1", "PersistentVolume", `pv-${metadata.name}`, {
        spec: { claimRef: metadata, persistentVolumeReclaimPolicy: "Delete" },
      }),
    );
  const flux = [
    namespace("flux"),
    crd("Kustomization", "kustomize.toolkit.fluxcd.io"),
    gitRepository("flux/repo"),
    layer("root"),
  ];
  return [...flux, ...applied, ...volumes, ...extra].map(withInventory);
}

/** As `flux build` prints them. */
export const rendered = (builds) =>
  Object.entries(builds)
    .flatMap(([name, all]) => all.map((one) => JSON.stringify({ ...labelled(name, one), status: undefined })))
    .join("\n---\n");

export const ask = (objects, params, options = {}) =>
  OPERATIONS.preview.answer(sceneOf(objects, options), params);

export const buildsOf = (change) =>
  Object.entries(change).map(([name, all]) => ({
    for: `Kustomization/flux/${name}`,
    manifests: rendered({ [name]: all }),
  }));

export const preview = (repository, change, extra = []) =>
  ask(liveObjects(repository, extra), { builds: buildsOf(change) });

export const idsOf = (entries) => entries.map((entry) => refId(entry.ref ?? entry));
export const told = ({ findings }) =>
  findings.map(({ severity, code, subject }) => `${severity} ${code} ${refId(subject)}`);
