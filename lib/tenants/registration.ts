import { MINUTE } from "@/lib/base/time";
import { whyUnseen } from "@/lib/kube/unseen";
import { type Backend, backendOf } from "@/lib/kube/webhooks/backend";
import { registeredWebhooks, type Webhook } from "@/lib/kube/webhooks/registered";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import { type Definition, DEFINITIONS, type DynamicWebhook } from "./catalog";
import { type Drift, driftOf } from "./drift";
import { checkSwitches, type Installation, installationOf } from "./installation";
import { type Tenant, tenantsOf } from "./tenant";

export const WEBHOOK_STATES = [
  "enforcing",
  "failing-open",
  "failing-closed",
  "missing",
  "pending",
  "invalid-rule",
  "leftover",
  "not-needed",
  "unknown",
] as const;
export type WebhookState = (typeof WEBHOOK_STATES)[number];

/** One webhook, expected against registered. */
export interface Registration {
  /** The documented name for the operator's twelve; for any other, its configuration and name. */
  id: string;
  name: string;
  state: WebhookState;
  definition?: Definition;
  /** Absent when it is not registered. */
  live?: { webhook: Webhook; backend: Backend };
  /** Those that ask for it. */
  tenants: Tenant[];
  drift: Drift[];
  /** For `pending` and `missing`: since when a tenant has been asking. */
  dueSince?: number;
  /** For `unknown`: what could not be seen. */
  unseen?: string;
}

/** How long the tenant controller may take to register a webhook before it counts as missing. */
export const REGISTRATION_LAG = 10 * MINUTE;

/** By the name of a dynamic webhook, since when some tenant has been asking for it. */
export type AskedSince = ReadonlyMap<string, number>;

export interface TenancyScene {
  readonly cluster: Cluster;
  readonly now: number;
  readonly recent: { askedSince?: AskedSince };
}

type Judgement = Pick<Registration, "state" | "dueSince" | "unseen">;

function byBackend({ failurePolicy }: Webhook, { verdict, checks }: Backend): Judgement {
  if (verdict === "can-answer") return { state: "enforcing" };
  if (verdict === "unknown")
    return { state: "unknown", unseen: checks.find(({ result }) => result === "unknown")?.text };
  return { state: failurePolicy === "Ignore" ? "failing-open" : "failing-closed" };
}

function askersOf(cluster: Cluster, { field }: DynamicWebhook): Tenant[] {
  return tenantsOf(cluster).filter(({ rules }) => rules[field]);
}

/**
 * `managedFields` date only a manager's last write to any of its fields, so every edit of a Tenant makes its rules look
 * new. What was seen earlier corrects that, for as long as some tenant goes on asking.
 */
export function askedSinceOf(cluster: Cluster, earlier: AskedSince = new Map()): AskedSince {
  if (!cluster.isComplete(KINDS.Tenant)) return earlier;
  const times = DEFINITIONS.flatMap((definition): [string, number][] => {
    const written = tenantsOf(cluster).flatMap(({ rules }) => {
      const rule = definition.set === "dynamic" ? rules[definition.field] : undefined;
      return rule && !rule.pattern?.error ? (rule.writtenAt ?? []) : [];
    });
    return written.length > 0
      ? [[definition.name, Math.min(...written, earlier.get(definition.name) ?? Infinity)]]
      : [];
  });
  const isSame = times.length === earlier.size && times.every(([name, time]) => earlier.get(name) === time);
  return isSame ? earlier : new Map(times);
}

/** Why a tenant that is not among the askers may ask all the same. */
function askersUnseen(cluster: Cluster): string | undefined {
  return cluster.isComplete(KINDS.Tenant)
    ? tenantsOf(cluster).find(({ rulesUnseen }) => rulesUnseen)?.rulesUnseen
    : whyUnseen(cluster, KINDS.Tenant);
}

const askedSinceIn = derived(({ recent }: TenancyScene) => recent.askedSince);

function whenAbsent(scene: TenancyScene, definition: Definition, tenants: Tenant[]): Judgement {
  const { cluster } = scene;
  const { presence, platform } = installationOf(cluster);
  const unseen = (kind: typeof KINDS.Tenant): Judgement => ({
    state: "unknown",
    unseen: whyUnseen(cluster, kind),
  });
  if (presence === "absent") return { state: "not-needed" };
  if (presence === "unknown") return unseen(KINDS.Tenant);
  if (!cluster.isComplete(KINDS.ValidatingWebhookConfiguration))
    return unseen(KINDS.ValidatingWebhookConfiguration);
  if (definition.set === "static") return { state: "missing" };

  if (definition.openShiftOnly && platform === "Kubernetes") return { state: "not-needed" };
  if (tenants.length === 0)
    return askersUnseen(cluster)
      ? { state: "unknown", unseen: askersUnseen(cluster) }
      : { state: "not-needed" };
  if (definition.openShiftOnly && !platform)
    return { state: "unknown", unseen: "It is expected only on OpenShift, and the platform is unknown." };
  const valid = tenants.filter(({ rules }) => !rules[definition.field]?.pattern?.error);
  if (valid.length === 0) return { state: "invalid-rule" };
  const times = valid.flatMap(({ rules }) => rules[definition.field]?.writtenAt ?? []);
  if (times.length < valid.length) return { state: "missing" };
  const dueSince = Math.min(...times, askedSinceIn(scene)?.get(definition.name) ?? Infinity);
  return { state: scene.now - dueSince < REGISTRATION_LAG ? "pending" : "missing", dueSince };
}

function expected(scene: TenancyScene, definition: Definition, webhook: Webhook | undefined): Registration {
  const { cluster, now } = scene;
  const tenants = definition.set === "dynamic" ? askersOf(cluster, definition) : [];
  const { name } = definition;
  if (!webhook) {
    const { state, dueSince, unseen } = whenAbsent(scene, definition, tenants);
    const askers = state === "not-needed" ? [] : tenants;
    return { id: name, name, definition, state, dueSince, unseen, tenants: askers, drift: [] };
  }
  const backend = backendOf(cluster, webhook, now, checkSwitches);
  const judgement = byBackend(webhook, backend);
  // Unwanted or not, one that refuses every request is an outage first.
  const isLeftOver =
    definition.set === "dynamic" &&
    tenants.length === 0 &&
    !askersUnseen(cluster) &&
    judgement.state !== "failing-closed";
  return {
    id: name,
    name,
    definition,
    ...(isLeftOver ? { state: "leftover" } : judgement),
    live: { webhook, backend },
    tenants,
    drift: driftOf(definition, webhook),
  };
}

/** An upgrade can leave two of one name. The newest stands for it, and the rest are listed as others. */
function newestOf({ definitions }: Installation, definition: Definition): Webhook | undefined {
  return [...definitions.keys()]
    .filter((webhook) => definitions.get(webhook) === definition)
    .sort((left, right) => (right.writtenAt ?? 0) - (left.writtenAt ?? 0))[0];
}

/** The operator's twelve, whether registered or not, then every other webhook of the cluster. */
export const registrationsOf = derived((scene: TenancyScene): Registration[] => {
  const { cluster, now } = scene;
  const installation = installationOf(cluster);
  const own = DEFINITIONS.map((definition) =>
    expected(scene, definition, newestOf(installation, definition)),
  );
  const listed = new Set(own.map(({ live }) => live?.webhook));
  const others = registeredWebhooks(cluster)
    .filter((webhook) => !listed.has(webhook))
    .map((webhook): Registration => {
      const backend = backendOf(cluster, webhook, now);
      const judgement: Judgement =
        webhook.rules.length > 0 ? byBackend(webhook, backend) : { state: "not-needed" };
      return {
        id: webhook.id,
        name: webhook.name,
        ...judgement,
        live: { webhook, backend },
        tenants: [],
        drift: [],
      };
    });
  return [...own, ...others];
});
