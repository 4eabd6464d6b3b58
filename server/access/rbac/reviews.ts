import { setTimeout as delay } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { flagAt, listAt } from "@/lib/base/fields";
import { SECOND } from "@/lib/base/time";
import { derived } from "@/lib/store/derived";
import { type Api, KEPT_CONNECTIONS } from "@/server/kube/api";
import { type Identity, OWN_ACCOUNT } from "@/server/kube/identity";
import { countReview } from "@/server/metrics/counters";
import { groupsOf } from "./bindings";
import type { Right } from "./rights";

export type Viewer = Exclude<Identity, { via: "own-account" }>;

const API_VERSION = "authorization.k8s.io/v1";

/** No namespace can have this name, so the rules that hold in it are exactly those that hold cluster-wide. */
const NO_NAMESPACE = "sluice:cluster-wide";

// Viewers who come together, as after a restart, must not flood the API server or open a connection for each review.
const turnsAt = derived<Api, LimitFunction>(() => pLimit(KEPT_CONNECTIONS));
// A review that hangs, or waits out a 429, must not hold up other viewers.
const LONGEST_TURN = SECOND;

function review(api: Api, as: Identity, kind: string, spec: object): Promise<unknown> {
  countReview(kind);
  const path = `/apis/${API_VERSION}/${kind.toLowerCase()}s`;
  const body = { apiVersion: API_VERSION, kind, spec };
  return new Promise((resolve, reject) => {
    void turnsAt(api)(() =>
      Promise.race([
        api.json({ as, method: "POST", path, body }).then(resolve, reject),
        delay(LONGEST_TURN, undefined, { ref: false }),
      ]),
    );
  });
}

/** Every rule that holds for someone. Undefined if an authorizer other than RBAC has a say and cannot list its own. */
export async function reviewRules(
  api: Api,
  as: Identity,
  namespace = NO_NAMESPACE,
): Promise<readonly unknown[] | undefined> {
  const reply = await review(api, as, "SelfSubjectRulesReview", { namespace });
  return flagAt(reply, "status", "incomplete") ? undefined : listAt(reply, "status", "resourceRules");
}

/** Whether a viewer has one right, in a namespace or cluster-wide. */
export async function reviewRight(
  api: Api,
  viewer: Viewer,
  { verb, resource }: Right,
  namespace?: string,
): Promise<boolean> {
  const resourceAttributes = { verb, group: resource.group, resource: resource.plural, namespace };
  const reply = await (viewer.via === "token"
    ? review(api, viewer, "SelfSubjectAccessReview", { resourceAttributes })
    : review(api, OWN_ACCOUNT, "SubjectAccessReview", {
        resourceAttributes,
        user: viewer.user,
        groups: groupsOf(viewer),
      }));
  return flagAt(reply, "status", "allowed") === true;
}
