import { commandLine } from "@/lib/base/command";
import { clip, listInWords } from "@/lib/base/words";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import { refTo } from "@/lib/store/ref";
import { registrationsOf } from "@/lib/tenants/registration";
import { type Tenant, tenantsOf } from "@/lib/tenants/tenant";
import { showYaml } from "@/lib/triage/fixes";
import { inspectEach } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { cause, type Fault, notice, type Signal } from "@/lib/triage/signals";
import { deliverTo } from "./remedies";

export function lacksQuota(cluster: Cluster, { quota }: Tenant): boolean {
  return quota !== undefined && cluster.presenceOf(refTo(KINDS.Quota, undefined, quota)) === "absent";
}

function* missingQuota(cluster: Cluster, tenant: Tenant): Iterable<Fault> {
  if (!lacksQuota(cluster, tenant)) return;
  const names = cluster.list(KINDS.Quota).map(({ metadata }) => metadata.name);
  const existing = listInWords(names, 6);
  yield cause("tenant-quota-missing", {
    subject: tenant.ref,
    shared: { key: tenant.quota ?? "" },
    summary: `Tenant ${tenant.name} names Quota ${tenant.quota}, which does not exist. The operator refuses every change to the Tenant that keeps that name.`,
    evidence: [{ ref: tenant.ref, text: `spec.quota is ${tenant.quota}.` }],
    fix: [
      {
        text: `Create Quota ${tenant.quota}${existing ? `, or point spec.quota at one that exists (${existing})` : ""}.`,
        command: commandLine("kubectl", "get", `${KINDS.Quota.plural}.${KINDS.Quota.group}`),
      },
      ...deliverTo(cluster, tenant.ref),
    ],
  });
}

function* brokenPattern(cluster: Cluster, tenant: Tenant, isRegistered: boolean): Iterable<Fault> {
  const pattern = tenant.rules.hostValidationConfig?.pattern;
  if (!pattern?.error) return;
  const { reason, start, end, advice } = pattern.error;
  const place = `${reason} at character ${start + 1}, "${clip(pattern.source.slice(start, end), 30)}"`;
  const effect = isRegistered
    ? "The hostname webhook is registered all the same, which hides that this tenant's pattern cannot be applied."
    : "The hostname webhook is not registered, so any host is accepted.";
  yield notice("tenant-regex-invalid", {
    subject: tenant.ref,
    summary: `Go rejects the hostname regex of tenant ${tenant.name}: ${place}. ${effect}`,
    evidence: [{ ref: tenant.ref, text: `spec.hostValidationConfig.allowedRegex is ${pattern.source}` }],
    fix: [
      showYaml(tenant.ref, `Rewrite allowedRegex in RE2 syntax. ${advice ?? ""}`.trim()),
      ...deliverTo(cluster, tenant.ref),
      {
        text: "Review the hosts that were admitted meanwhile: existing objects are not checked again.",
        command: "kubectl get ingress -A",
      },
    ],
    since: tenant.writtenAt,
  });
}

export function tenantFaults(scene: Scene): Signal[] {
  const { cluster } = scene;
  const isRegistered = registrationsOf(scene).some(
    ({ id, live }) => id === "tenant-ingress-hostname" && live,
  );
  return inspectEach(tenantsOf(cluster), (tenant) => [
    ...missingQuota(cluster, tenant),
    ...brokenPattern(cluster, tenant, isRegistered),
  ]);
}
