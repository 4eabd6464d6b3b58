import { z } from "zod";
import { defineView } from "@/lib/api/view";
import { Forbidden, NotFound } from "@/lib/base/errors";
import { textAt, textMapAt, textsAt } from "@/lib/base/fields";
import { LAYER_KINDS } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { conditionsOf } from "@/lib/kube/conditions";
import { whyUnseen } from "@/lib/kube/unseen";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import { refId, refTo } from "@/lib/store/ref";
import { RULES } from "@/lib/tenants/catalog";
import { type Control, CONTROLS, enforcementOf } from "@/lib/tenants/enforcement";
import type { PatternError } from "@/lib/base/pattern";
import { isPrivilegedNamespace } from "@/lib/tenants/privileged";
import { refusalsOf } from "@/lib/tenants/refusals";
import {
  claimedNamespacesOf,
  findTenant,
  namespacesOf,
  type Tenant,
  tenantLabelOf,
} from "@/lib/tenants/tenant";

export interface RuleSetting {
  field: string;
  list: "allowed" | "denied";
  values: string[];
  pattern?: { source: string; error?: PatternError; anchored?: boolean };
  denyWildcards: boolean;
  /** Documented for an empty list of classes only. */
  allowsAll: boolean;
}

export interface TenantNamespace {
  id: string;
  /** Anything but `member` means that the tenant's rules may not apply there. */
  standing: "member" | "privileged" | "unlabelled" | "taken" | "absent" | "unknown";
  /** For `taken`: the tenant whose label it carries. */
  owner?: string;
}

export interface QuotaUse {
  name?: string;
  presence: ReturnType<Cluster["presenceOf"]>;
  limits: { id: string; hard: string; used?: string }[];
}

const MOST_REFUSALS = 200;

function settingOf(tenant: Tenant, control: Control): RuleSetting | undefined {
  const rule = control === "namespaces" || control === "roleBindings" ? undefined : tenant.rules[control];
  if (!rule) return undefined;
  const { field, values, pattern, denyWildcards } = rule;
  return {
    field: `spec.${field}`,
    list: RULES[field].list,
    values,
    pattern: pattern && (pattern.error ? pattern : { source: pattern.source, anchored: pattern.anchored }),
    denyWildcards,
    allowsAll: values.length === 0 && field.endsWith("Classes"),
  };
}

function namespaceOf(cluster: Cluster, tenant: Tenant, id: string): TenantNamespace {
  const object = cluster.get(KINDS.Namespace, undefined, id);
  if (!object) return { id, standing: cluster.isComplete(KINDS.Namespace) ? "absent" : "unknown" };
  const owner = tenantLabelOf(object);
  if (owner === undefined) return { id, standing: "unlabelled" };
  if (owner !== tenant.name) return { id, standing: "taken", owner };
  return { id, standing: isPrivilegedNamespace(cluster, id) ? "privileged" : "member" };
}

function quotaOf(cluster: Cluster, { name: tenant, quota: name }: Tenant): QuotaUse {
  if (!name) return { presence: "absent", limits: [] };
  const ref = refTo(KINDS.Quota, undefined, name);
  const quota = cluster.find(ref);
  const used = textMapAt(quota, "status", "tenants", tenant, "status", "used");
  const limits = Object.entries(textMapAt(quota, "spec", "resourcequota", "hard"));
  return {
    name,
    presence: cluster.presenceOf(ref),
    limits: limits.map(([id, hard]) => ({ id, hard, used: textAt(used, id) })),
  };
}

export const tenantView = defineView(
  z.object({ name: z.string().min(1).describe("The Tenant's name.") }),
  (scene, { name }) => {
    const { cluster, now } = scene;
    if (!cluster.mayList(KINDS.Tenant)) throw new Forbidden(whyUnseen(cluster, KINDS.Tenant));
    const tenant = findTenant(cluster, name);
    if (!tenant)
      throw new NotFound(
        cluster.isComplete(KINDS.Tenant) ? `There is no Tenant ${name}.` : whyUnseen(cluster, KINDS.Tenant),
      );

    const { object, ref } = tenant;
    const namespaces = new Set([
      ...claimedNamespacesOf(tenant),
      ...namespacesOf(cluster, tenant).map(({ metadata }) => metadata.name),
    ]);
    const refusals = refusalsOf(cluster, now).filter((refusal) => refusal.tenant === tenant);
    return {
      ref,
      description: textAt(object, "spec", "desc"),
      appliedBy: parentOf(object),
      problems: conditionsOf(object)
        .filter(({ status, message }) => status === "False" && message)
        .map(({ type, message }) => `${type}: ${message}`),
      access: ["owners", "editors", "viewers"].map((id) => ({
        id,
        users: textsAt(object, "spec", "accessControl", id, "users"),
        groups: textsAt(object, "spec", "accessControl", id, "groups"),
      })),
      rules: CONTROLS.map(({ id, title }) => ({
        id,
        title,
        enforcement: enforcementOf(scene, tenant, id),
        setting: settingOf(tenant, id),
      })),
      namespaces: [...namespaces].sort().map((id) => namespaceOf(cluster, tenant, id)),
      quota: quotaOf(cluster, tenant),
      refusing: refusals.slice(0, MOST_REFUSALS).map(({ report: { reporter, message }, definition }) => ({
        id: refId(reporter),
        ref: reporter,
        object: message.object,
        webhook: definition?.name ?? message.webhook,
        reason: message.reason,
      })),
      refusingTotal: refusals.length,
      /** Set when there may be refused Flux objects that the list cannot show. */
      refusingUnseen:
        LAYER_KINDS.filter((kind) => !cluster.isComplete(kind))
          .map((kind) => whyUnseen(cluster, kind))
          .join(" ") || undefined,
    };
  },
);
