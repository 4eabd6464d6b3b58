import { listInWords } from "@/lib/base/words";
import { servingOf } from "@/lib/kube/served";
import { whyUnseen } from "@/lib/kube/unseen";
import type { Cluster } from "@/lib/store/cluster";
import { isKind, kindOf, KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { refOf } from "@/lib/store/ref";
import { installationOf } from "@/lib/tenants/installation";
import { registrationsOf, type TenancyScene } from "@/lib/tenants/registration";
import {
  claimedNamespacesOf,
  findTenant,
  readTenant,
  TENANT_LABEL,
  tenantLabelOf,
  tenantNameOf,
  tenantsOf,
} from "@/lib/tenants/tenant";
import { laterRefusals } from "./later";
import { type AdmissionRequest, type Question, requestFor, type Submitted } from "./request";
import { type AdmissionVerdict, callOf, VERDICTS, type WebhookCall } from "./webhook-call";

export interface Prediction {
  ref: Ref;
  file: string;
  line: number;
  tenant?: string;
  verdict: AdmissionVerdict;
  summary: string;
  /** Those that decide come first. */
  webhooks: WebhookCall[];
  /** What else is worth knowing before applying it. */
  notes: string[];
}

// What one manifest of a set can change for the next.
const CONSULTED = new Set(
  [
    KINDS.Namespace,
    KINDS.Tenant,
    KINDS.Quota,
    KINDS.PersistentVolume,
    KINDS.StorageClass,
    KINDS.IngressClass,
    KINDS.PriorityClass,
    KINDS.CustomResourceDefinition,
  ].map(({ id }) => id),
);

function afterApplying(cluster: Cluster, { manifest, operation }: AdmissionRequest): Cluster {
  if (!CONSULTED.has(kindOf(manifest).id)) return cluster;
  return cluster.with(operation === "DELETE" ? { remove: [manifest] } : { put: [manifest] });
}

/** Outside a tenant nothing objects, which must not read as the tenant's rules being met. */
function outsideTenants(cluster: Cluster, { namespace }: AdmissionRequest): string[] {
  const object = namespace && cluster.get(KINDS.Namespace, undefined, namespace);
  if (!object || installationOf(cluster).presence !== "installed") return [];
  const label = tenantLabelOf(object);
  if (label !== undefined && (findTenant(cluster, label) || !cluster.isComplete(KINDS.Tenant))) return [];
  const claimant = tenantsOf(cluster).find((tenant) => claimedNamespacesOf(tenant).includes(namespace));
  const why =
    label === undefined
      ? `It lacks the label ${TENANT_LABEL}${claimant ? `, although Tenant ${claimant.name} lists it` : ""}.`
      : `Its label names Tenant ${label}, which does not exist.`;
  return [`Namespace ${namespace} belongs to no tenant, so no tenant's rule applies. ${why}`];
}

/** No webhook is documented to refuse such a Tenant. Its hostname rule just never takes effect. */
function brokenPattern({ manifest, operation }: AdmissionRequest): string[] {
  if (!isKind(manifest, KINDS.Tenant) || operation === "DELETE") return [];
  const error = readTenant(manifest).rules.hostValidationConfig?.pattern?.error;
  return error
    ? [
        `Go rejects its allowedRegex at character ${error.start + 1} (${error.reason}), so its hosts would not be checked.`,
      ]
    : [];
}

// Few people think of adding them to a snapshot, and that alone should not make every verdict unknown.
const lacksOnlyMutating = (cluster: Cluster): boolean =>
  cluster.isComplete(KINDS.ValidatingWebhookConfiguration) &&
  cluster.statusOf(KINDS.MutatingWebhookConfiguration).state === "not-included";

function notesOn(cluster: Cluster, request: AdmissionRequest, chosenNamespace: string | undefined): string[] {
  const { manifest, namespace, operation, resource, stored } = request;
  const notes = [
    ...outsideTenants(cluster, request),
    ...laterRefusals(cluster, request),
    ...brokenPattern(request),
  ];
  if (lacksOnlyMutating(cluster))
    notes.push("The snapshot holds no mutating webhook, so none was considered.");
  if (resource.guessed)
    notes.push(
      `No definition of ${manifest.kind} was found, so its resource name (${resource.name}) and scope are a guess.`,
    );
  if (namespace && chosenNamespace && namespace !== chosenNamespace)
    notes.push(`The manifest names its own namespace, ${namespace}.`);
  if (operation === "CREATE" && stored) notes.push("It exists already, so applying it would be an UPDATE.");
  if (operation !== "CREATE" && cluster.presenceOf(refOf(manifest)) === "absent")
    notes.push(`It does not exist, so there is nothing to ${operation.toLowerCase()}.`);
  return notes;
}

/** Why the webhooks themselves are not all known. */
export function whyWebhooksUnread(cluster: Cluster): string[] {
  if (lacksOnlyMutating(cluster)) return [];
  return [KINDS.ValidatingWebhookConfiguration, KINDS.MutatingWebhookConfiguration]
    .filter((kind) => !cluster.isComplete(kind))
    .map((kind) => whyUnseen(cluster, kind));
}

/** A type that no CRD to come could make the API server take. */
function typeRefusal(cluster: Cluster, { manifest }: AdmissionRequest): string | undefined {
  const { state, why } = servingOf(cluster, manifest);
  return state === "no-such-type" || state === "no-such-version" ? why : undefined;
}

/** Reasons for which no list of webhooks can settle the answer. */
function blindSpots(cluster: Cluster, request: AdmissionRequest): string[] {
  const { namespace } = request;
  // A type that the API server does not serve matches no webhook, which must not read as being admitted.
  const unserved = servingOf(cluster, request.manifest).why;
  const isNowhere =
    namespace !== undefined && cluster.presenceOf({ kind: "Namespace", name: namespace }) === "absent";
  return [
    ...(unserved ? [unserved] : []),
    ...(isNowhere
      ? [`Namespace ${namespace} does not exist. The API server refuses the object until it does.`]
      : []),
    ...whyWebhooksUnread(cluster),
  ];
}

function summarise(verdict: AdmissionVerdict, calls: WebhookCall[], blind: string[]): string {
  const deciding = calls.filter((call) => call.verdict === verdict);
  const names = listInWords(deciding.map(({ name }) => name));
  const [first] = deciding;
  if (verdict === "admitted")
    return first ? `${names} would be called, with no objection.` : "No admission webhook would be called.";
  if (!first) return blind.join(" ");
  const passed =
    verdict === "unknown" &&
    deciding.every(({ objections }) => objections.length === 0) &&
    calls.some((call) => call.verdict === "admitted");
  const reason = deciding.every((call) => call.reason === first.reason)
    ? `${names}: ${first.reason}`
    : `${first.name}: ${first.reason}`;
  return passed ? `No tenant rule objects. ${reason}` : reason;
}

const rankOf = ({ verdict }: { verdict?: AdmissionVerdict }): number =>
  verdict ? VERDICTS.indexOf(verdict) : VERDICTS.length;

export function worstOf(items: readonly { verdict?: AdmissionVerdict }[]): AdmissionVerdict {
  return VERDICTS.find((verdict) => items.some((item) => item.verdict === verdict)) ?? "admitted";
}

/** Takes the manifests in order, so that a Quota or Namespace counts for those that follow it. Writes nothing. */
export function predict(
  scene: TenancyScene,
  submitted: readonly Submitted[],
  question: Question,
): Prediction[] {
  const { cluster } = scene;
  const registrations = registrationsOf(scene);
  const installation = installationOf(cluster);
  let world = cluster;
  return submitted.map(({ object, file, line }) => {
    const request = requestFor(world, object, question);
    const webhooks = registrations
      .flatMap((registration) => callOf(world, installation, registration, request) ?? [])
      .sort((left, right) => rankOf(left) - rankOf(right));
    const blind = blindSpots(world, request);
    const refusal = typeRefusal(world, request);
    const verdict = refusal
      ? "denied"
      : worstOf(blind.length > 0 ? [...webhooks, { verdict: "unknown" }] : webhooks);
    const summary = refusal ?? summarise(verdict, webhooks, blind);
    const notes = [
      ...blind.filter((note) => !summary.includes(note)),
      ...notesOn(world, request, question.namespace),
    ];
    const tenant = request.namespace && tenantNameOf(world, request.namespace);
    if (verdict !== "denied" && verdict !== "refused-by-outage") world = afterApplying(world, request);
    return { ref: refOf(request.manifest), file, line, tenant, verdict, summary, webhooks, notes };
  });
}
