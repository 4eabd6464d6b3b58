import { z } from "zod";
import { pageOf, pageParams } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { formatTime, formatTimeIfAny } from "@/lib/base/time";
import { whyUnseen } from "@/lib/kube/unseen";
import type { Backend } from "@/lib/kube/webhooks/backend";
import type { Check } from "@/lib/kube/webhooks/check";
import { type FailurePolicy, operationsOf, resourcesOf } from "@/lib/kube/webhooks/registered";
import { describeSelector } from "@/lib/kube/webhooks/selector";
import { checkWorkload } from "@/lib/kube/webhooks/workload";
import type { Cluster } from "@/lib/store/cluster";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import type { Drift } from "@/lib/tenants/drift";
import { meaningOf } from "@/lib/tenants/explain-state";
import type { RegistrationChange } from "@/lib/tenants/history";
import { checkSwitches, type Installation, installationOf } from "@/lib/tenants/installation";
import { type Registration, registrationsOf, type WebhookState } from "@/lib/tenants/registration";
import type { Recent } from "@/lib/triage/scene";
import { alarmsOf } from "./alarms";

export interface WebhookRow {
  id: string;
  name: string;
  set: "static" | "dynamic" | "other";
  state: WebhookState;
  meaning: string;
  /** Those that ask for it. */
  tenants: string[];
  /** The field of a Tenant that asks for it. */
  field?: string;
  /** Whether it should be registered. Absent for other products', and when that cannot be told. */
  expected?: boolean;
  /** What it intercepts: as registered, else as documented. */
  resources: string[];
  operations: string[];
  dueSince?: string;
  drift: Drift[];
  registered?: {
    configuration: Ref;
    name: string;
    type: "validating" | "mutating";
    failurePolicy: FailurePolicy;
    namespaceSelector?: string;
    objectSelector?: string;
    matchConditions: string[];
    backend: Backend["verdict"];
    checks: Check[];
    caExpiresAt?: string;
  };
}

export interface OperatorStatus extends Pick<
  Installation,
  "presence" | "method" | "platform" | "namespace" | "bypassedGroups"
> {
  /** Of the backend that serves the operator's webhooks. */
  checks: Check[];
  controller: Check;
}

export interface HistoryReply {
  since: string;
  changes: (Omit<RegistrationChange, "at"> & { at: string })[];
  dropped: number;
}

function isExpected({ definition, state, tenants }: Registration): boolean | undefined {
  if (!definition) return undefined;
  if (state === "not-needed" || state === "leftover") return false;
  if (definition.set === "static" || tenants.length > 0) return true;
  return undefined;
}

function rowOf(registration: Registration): WebhookRow {
  const { id, name, state, definition, live, tenants, drift, dueSince } = registration;
  return {
    id,
    name,
    set: definition?.set ?? "other",
    state,
    meaning: meaningOf(registration),
    tenants: tenants.map((tenant) => tenant.name),
    field: definition?.set === "dynamic" ? `spec.${definition.field}` : undefined,
    expected: isExpected(registration),
    resources: live
      ? resourcesOf(live.webhook)
      : (definition?.intercepts.map(({ resource }) => resource) ?? []),
    operations: live ? operationsOf(live.webhook) : definition?.set === "static" ? definition.operations : [],
    dueSince: formatTimeIfAny(dueSince),
    drift,
    registered: live && {
      configuration: live.webhook.configuration,
      name: live.webhook.name,
      type: live.webhook.type,
      failurePolicy: live.webhook.failurePolicy,
      namespaceSelector: describeSelector(live.webhook.namespaceSelector),
      objectSelector: describeSelector(live.webhook.objectSelector),
      matchConditions: live.webhook.matchConditions.map(({ expression }) => expression),
      backend: live.backend.verdict,
      checks: live.backend.checks,
      caExpiresAt: formatTimeIfAny(live.backend.caExpiresAt),
    },
  };
}

function operatorOf(cluster: Cluster, registrations: Registration[]): OperatorStatus {
  const { presence, method, platform, namespace, bypassedGroups, server, controller } =
    installationOf(cluster);
  const backends = registrations.flatMap(({ definition, live }) =>
    definition && live ? [live.backend] : [],
  );
  const worst = backends.find(({ failure }) => failure) ?? backends[0];
  const unseen = cluster.isComplete(KINDS.Deployment, namespace)
    ? "No Deployment of the tenant controller was found."
    : whyUnseen(cluster, KINDS.Deployment, namespace);
  return {
    presence,
    method,
    platform,
    namespace,
    bypassedGroups,
    checks: worst?.checks ?? (server ? [checkWorkload(server), checkSwitches(server)] : []),
    controller: controller
      ? checkWorkload(controller)
      : { name: "Workload", result: "unknown", text: unseen },
  };
}

function historyOf(history: Recent["registrations"]): HistoryReply | "forbidden" | undefined {
  if (!history || history === "forbidden") return history;
  const changes = history.changes.map((change) => ({ ...change, at: formatTime(change.at) }));
  return { since: formatTime(history.since), changes, dropped: history.dropped };
}

export const webhooksView = defineView(z.object(pageParams), (context, page) => {
  const { cluster } = context;
  const registrations = registrationsOf(context);
  const { items, offset, total } = pageOf(registrations, page);
  const unlisted = [KINDS.ValidatingWebhookConfiguration, KINDS.MutatingWebhookConfiguration].filter(
    (kind) => !cluster.isComplete(kind),
  );
  // Both kinds are mostly missing for one reason, which is then given once.
  const what = unlisted.length > 1 ? "webhook configurations" : undefined;
  return {
    webhooks: items.map(rowOf),
    offset,
    total,
    /** What is going wrong for the cluster's users, worst first. */
    alarms: alarmsOf(context),
    /** Why the list may lack webhooks. */
    unseen: [...new Set(unlisted.map((kind) => whyUnseen(cluster, kind, undefined, what)))],
    operator: operatorOf(cluster, registrations),
    history: historyOf(context.recent.registrations),
  };
});
