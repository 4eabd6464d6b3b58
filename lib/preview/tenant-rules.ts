import { impersonatedAccount } from "@/lib/flux/controllers";
import type { Cluster } from "@/lib/store/cluster";
import { isKind, KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { named, refId } from "@/lib/store/ref";
import type { Objection } from "@/lib/tenants/admit/objection";
import { predict, type Prediction } from "@/lib/tenants/admit/predict";
import { laterRefusals } from "@/lib/tenants/admit/later";
import { type Question, requestFor } from "@/lib/tenants/admit/request";
import { installationOf } from "@/lib/tenants/installation";
import { showValue } from "@/lib/tenants/tenant";
import type { Finding } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { findingOf } from "./finding";
import { asStored } from "./future";
import { explained, type Obstacle } from "./obstacles";
import { type Build, type Desired, isLocal, type Proposal } from "./proposal";
import { awaitsVariable } from "./variables";

export interface TenantVerdicts {
  obstacles: [layer: string, Obstacle][];
  /** What does not stop the apply. */
  findings: Finding[];
}

function questionFor(cluster: Cluster, { next, ref }: Build, { isNew }: Desired): Question {
  const account = next && impersonatedAccount(cluster, next);
  const user = account && `system:serviceaccount:${ref.namespace}:${account}`;
  return { operation: isNew ? "CREATE" : "UPDATE", user, groups: [] };
}

const predictOne = (scene: Scene, object: KubeObject, question: Question): Prediction["webhooks"] =>
  predict(scene, [{ object, file: "", line: 0 }], question).flatMap(({ webhooks }) => webhooks);

function adviceOn({ field, rule, allowed }: Objection): string {
  const values = allowed?.slice(0, 20).map(showValue).join(", ");
  return `Change ${field}${values ? ` to an allowed value (${values})` : ""}, or change the rule in ${rule}.`;
}

/** What `sluice admit` says of each manifest, with the Tenants and Namespaces of the change in place. */
export function tenantVerdictsOn(scene: Scene, { builds }: Proposal): TenantVerdicts {
  const verdicts: TenantVerdicts = { obstacles: [], findings: [] };
  if (installationOf(scene.cluster).presence === "absent") return verdicts;
  const local = [...builds.values()].filter(isLocal);
  const put = local
    .flatMap(({ objects }) => objects.filter(({ isNew, isChanged }) => isNew || isChanged))
    .flatMap((one) => asStored(scene, one));
  const future = { ...scene, cluster: scene.cluster.with({ put }) };
  for (const build of local) {
    for (const desired of build.objects.filter(
      ({ skippedFor, lacksNamespace }) => !skippedFor && !lacksNamespace,
    )) {
      const { manifest, live, ref } = desired;
      const question = questionFor(scene.cluster, build, desired);
      // A new Namespace or Tenant is judged before it exists.
      const own = desired.isNew ? future.cluster.find(ref) : undefined;
      const before =
        own && [KINDS.Namespace, KINDS.Tenant].some((kind) => isKind(own, kind))
          ? future.cluster.with({ remove: [own] })
          : future.cluster;
      const calls = predictOne({ ...future, cluster: before }, manifest, question).filter(
        ({ objections }) => objections.length > 0,
      );
      const later = laterRefusals(future.cluster, requestFor(future.cluster, manifest, question));
      if (calls.length + later.length === 0) continue;
      // What runs today in spite of a rule is not this change's doing.
      const standing = new Set(
        live && [
          ...predictOne(scene, live, question).flatMap(({ objections }) =>
            objections.map(({ text }) => text),
          ),
          ...laterRefusals(scene.cluster, requestFor(scene.cluster, live, question)),
        ],
      );
      const raised = calls.flatMap(({ verdict, objections }) =>
        objections
          .filter(({ text, value }) => !standing.has(text) && !awaitsVariable(build.next, value))
          .map((objection) => ({ verdict, objection })),
      );
      const denial = raised.find(
        ({ verdict, objection }) => verdict === "denied" && objection.certain,
      )?.objection;
      const doubt = raised.find(({ verdict }) => verdict !== "bypassed")?.objection;
      const [afterwards] = later.filter((text) => !standing.has(text) && !text.includes("${"));
      if (denial) {
        const summary = `A tenant rule refuses ${named(ref)}, so ${named(build.ref)} applies nothing. ${denial.text}`;
        verdicts.obstacles.push([
          refId(build.ref),
          explained("tenant-rule-denied", build.ref, ref, summary, adviceOn(denial)),
        ]);
      } else if (afterwards) {
        const fix = [{ text: "Use values that the tenant allows, or add these to the Tenant." }];
        verdicts.findings.push(
          findingOf("tenant-rule-denied", ref, {
            summary: `${named(ref)} is applied, and then cannot run. ${afterwards}`,
            severity: "warning",
            fix,
          }),
        );
      } else if (doubt && (desired.isNew || desired.isChanged)) {
        const summary = `${named(ref)} may break a tenant rule, which may not be enforced. ${doubt.text}`;
        verdicts.findings.push(
          findingOf("not-confirmed", ref, {
            summary,
            confidence: "likely",
            fix: [{ text: adviceOn(doubt) }],
          }),
        );
      }
    }
  }
  return verdicts;
}
