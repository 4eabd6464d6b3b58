import { execFileSync } from "node:child_process";
import { loadAll } from "js-yaml";
import type { Manifest } from "./kube-client";
import { findTool } from "./tools";

export function parseManifests(yaml: string) {
  const documents = (loadAll(yaml) as (Manifest | null)[]).filter((document) => document !== null);
  return documents.flatMap((document) => (document.items as Manifest[] | undefined) ?? [document]);
}

/** Flux's own definitions, image automation included. Nothing is fetched: the `flux` command holds them. */
export async function fluxCrds() {
  const extra = "--components-extra=image-reflector-controller,image-automation-controller";
  const yaml = execFileSync(await findTool("flux"), ["install", "--export", extra], { maxBuffer: 2 ** 26 });
  return parseManifests(yaml.toString()).filter(({ kind }) => kind === "CustomResourceDefinition");
}

/** A definition that accepts any spec and status. The first version is the stored one. */
export function minimalCrd(
  apiVersion: string,
  kind: string,
  { plural = `${kind.toLowerCase()}s`, namespaced = true, otherVersions = [] as string[] } = {},
): Manifest {
  const [group, stored] = apiVersion.split("/");
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: namespaced ? "Namespaced" : "Cluster",
      versions: [stored, ...otherVersions].map((name) => ({
        name,
        served: true,
        storage: name === stored,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      })),
    },
  };
}

/** Stand-ins for the Multi Tenant Operator's definitions. */
export const TENANCY_CRDS = [
  minimalCrd("tenantoperator.stakater.com/v1beta3", "Tenant", { namespaced: false }),
  minimalCrd("tenantoperator.stakater.com/v1beta1", "Quota", { namespaced: false }),
  minimalCrd("tenantoperator.stakater.com/v1beta1", "IntegrationConfig"),
];
