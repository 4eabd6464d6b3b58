import { groupBy } from "@/lib/base/collections";
import { listAt, numberAt, textAt, textsAt, valueAt } from "@/lib/base/fields";
import { parseTime, SECOND } from "@/lib/base/time";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { compareRefs, refOf, refTo, sameRef } from "@/lib/store/ref";
import { index } from "@/lib/store/indexes";

/** The Deployment that runs a Katalog. */
export interface Runtime {
  ref: Ref;
  deployment: KubeObject;
  configMap?: Ref;
  /** The ConfigMap's key that `--file` names. */
  key?: string;
  serviceAccount: Ref;
  port: number;
}

export const PRODUCTS = ["orkestra", "inrun"];
const DEFAULT_PORT = 8080;

function fileFlag(container: unknown): string | undefined {
  const words = [...textsAt(container, "command"), ...textsAt(container, "args")];
  return /(?:^| )(?:--file|-f)[= ](\S+)/.exec(words.join(" "))?.[1];
}

function isRuntime({ metadata: { labels = {} } }: KubeObject, container: unknown): boolean {
  const component = labels["orkestra.orkspace.io/komponent"] ?? labels["app.kubernetes.io/component"];
  const image = textAt(container, "image")?.split("/").at(-1)?.split(/[:@]/)[0] ?? "";
  // The gateway and the control center mount the same Katalog.
  if (/gateway|control-?center|console/.test(`${component} ${image}`)) return false;
  if (labels["orkestra.orkspace.io/komponent"] === "runtime") return true;
  const isProduct = PRODUCTS.includes(labels["app.kubernetes.io/name"] ?? "") || PRODUCTS.includes(image);
  const file = fileFlag(container);
  return isProduct
    ? component === "runtime" || file !== undefined
    : /\/(?:etc\/(?:orkestra|inrun)\/|katalog\.ya?ml$)/.test(file ?? "");
}

function mountedKatalog(pod: unknown, container: unknown): { name?: string; key?: string } {
  const file = fileFlag(container) ?? "";
  const pathOf = (mount: unknown): string => (textAt(mount, "mountPath") ?? "").replace(/\/$/, "");
  const [mount] = listAt(container, "volumeMounts")
    .filter((candidate) => `${file}/`.startsWith(`${pathOf(candidate)}/`))
    .sort((left, right) => pathOf(right).length - pathOf(left).length);
  const names = mount ? [textAt(mount, "name")] : ["katalog", "catalog", "blueprint"];
  const volume = listAt(pod, "volumes").find((candidate) => names.includes(textAt(candidate, "name")));
  const path =
    textAt(mount, "subPath") ?? (mount ? file.slice(pathOf(mount).length + 1) : file.split("/").at(-1));
  const item = listAt(volume, "configMap", "items").find((candidate) => textAt(candidate, "path") === path);
  return { name: textAt(volume, "configMap", "name"), key: textAt(item, "key") ?? (path || undefined) };
}

const readRuntime = derived((deployment: KubeObject): Runtime[] => {
  const { namespace } = deployment.metadata;
  const pod = valueAt(deployment, "spec", "template", "spec");
  const containers = listAt(pod, "containers");
  const container =
    containers.find((candidate) => textAt(candidate, "name") === "runtime") ??
    containers.find(fileFlag) ??
    containers[0];
  if (!isRuntime(deployment, container)) return [];
  const { name, key } = mountedKatalog(pod, container);
  const http = listAt(container, "ports").find((port) => textAt(port, "name") === "http");
  return [
    {
      ref: refOf(deployment),
      deployment,
      configMap: name ? refTo(KINDS.ConfigMap, namespace, name) : undefined,
      key,
      serviceAccount: refTo(KINDS.ServiceAccount, namespace, textAt(pod, "serviceAccountName") || "default"),
      port: numberAt(http, "containerPort") ?? DEFAULT_PORT,
    },
  ];
});

const runtimes = index([KINDS.Deployment], readRuntime);
const inOrder = derived((all: readonly Runtime[]) =>
  all.toSorted((left, right) => compareRefs(left.ref, right.ref)),
);

export function runtimesOf(cluster: Cluster): readonly Runtime[] {
  return inOrder(runtimes.all(cluster));
}

const byNamespace = derived((runtimes: readonly Runtime[]) => groupBy(runtimes, ({ ref }) => ref.namespace));

/** A runtime whose volume cannot be seen is taken to run the Katalog in its own namespace. */
export function runtimeFor(cluster: Cluster, configMap: Ref | undefined): Runtime | undefined {
  if (!configMap?.namespace) return undefined;
  const neighbours = byNamespace(runtimesOf(cluster)).get(configMap.namespace) ?? [];
  return (
    neighbours.find((runtime) => runtime.configMap && sameRef(runtime.configMap, configMap)) ??
    neighbours.find((runtime) => !runtime.configMap)
  );
}

export interface Leadership {
  lease: Ref;
  /** The leader's Pod. A released Lease has none. */
  holder?: string;
  expiresAt?: number;
}

export function leadershipOf(cluster: Cluster, { ref }: Runtime): Leadership | undefined {
  const leases = cluster.listIn(KINDS.Lease, ref.namespace);
  const holderOf = (lease: KubeObject): string =>
    textAt(lease, "spec", "holderIdentity")?.split("_")[0] ?? "";
  const candidates = [
    ...leases.filter((lease) => holderOf(lease).startsWith(`${ref.name}-`)),
    ...leases.filter((lease) => /konductor|^(?:orkestra|inrun)-lead/.test(lease.metadata.name)),
  ];
  const [lease] = candidates;
  if (!lease) return undefined;
  const renewedAt = parseTime(textAt(lease, "spec", "renewTime"));
  const lasts = (numberAt(lease, "spec", "leaseDurationSeconds") ?? 0) * SECOND;
  return {
    lease: refOf(lease),
    holder: holderOf(lease) || undefined,
    expiresAt: renewedAt && renewedAt + lasts,
  };
}
