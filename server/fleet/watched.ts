import { addressOf, type Params } from "@/lib/api/address";
import { OPERATIONS, type ReplyOf, type ViewName } from "@/lib/api/registry";
import type { ViewContext } from "@/lib/api/view";
import { BadInput, Forbidden } from "@/lib/base/errors";
import type { Scope } from "@/lib/store/scope";
import type { Access } from "@/server/access/access";
import { AccessUnknown, NOT_WHILE_FROZEN, Unauthenticated } from "@/server/access/errors";
import type { History } from "@/server/history/history";
import { rewound } from "@/server/history/past";
import type { Identity } from "@/server/kube/identity";
import { answerView, type Caller, isOnDemand } from "@/server/operations/answer";
import { calledAs } from "@/server/renamed";
import { isFrozen, type Runtime } from "@/server/runtime";
import { answerInSlices } from "@/server/slices";
import { type Asking, CLUSTER_NAME, HUB_HEADERS, type Visitor } from "./cluster";

/** A visitor whom one cluster has let in. */
export interface Admitted {
  /** With `at`, that of the past moment. */
  runtime: Runtime;
  history: History;
  identity: Identity;
  scope: Scope;
  /** For long-lived replies: the viewer's rights as they are now. It throws once the sign-in has expired. */
  refreshScope: () => Promise<Scope>;
  /** Aborts when the viewer leaves or Sluice stops. */
  signal: AbortSignal;
  readOnly: boolean;
}

export function callerOf({ runtime, history, identity, scope, readOnly, signal }: Admitted): Caller {
  const context = (): ViewContext => runtime.contextFor(scope);
  return { source: runtime.source, identity, readOnly, signal, context, past: () => history.past() };
}

const isShared = (view: ViewName): boolean => OPERATIONS[view].method === "GET" && !isOnDemand(view);

/** It answers from the viewer's context alone, so it may go on through an outage. */
export const servesFrozen = (view: ViewName): boolean => view === "session" || !isOnDemand(view);

/** Viewers with equal rights get the very same reply, where the view allows. */
export function sharedAnswer(admitted: Admitted, view: ViewName, params: Params): object | Promise<object> {
  return isShared(view)
    ? answerInSlices(admitted.runtime.recentContextFor(admitted.scope), addressOf(view, params))
    : answerView(view, callerOf(admitted), params);
}

function nameGivenByHub(headers: Headers): string | undefined {
  const given = headers.get(HUB_HEADERS.calledAs);
  const name = given && Buffer.from(given, "base64url").toString();
  if (name && !CLUSTER_NAME.test(name))
    throw new BadInput(`${HUB_HEADERS.calledAs} does not hold a cluster's name.`);
  return name || undefined;
}

/** A cluster that this process watches, with its own rights and history. */
export class WatchedCluster {
  constructor(
    readonly runtime: Runtime,
    readonly history: History,
    private readonly access: Access,
  ) {}

  get name(): string {
    return this.runtime.source.info.name;
  }

  whoIs(headers: Headers): Promise<Identity> {
    return this.access.identify(headers);
  }

  async admit(
    { headers, readOnly }: Visitor,
    { at, signal }: Asking,
    mayBeFrozen: boolean,
  ): Promise<Admitted> {
    const { runtime, history, access } = this;
    const hubsName = nameGivenByHub(headers);
    // Another cluster took their token, so signing in again would not help.
    const identity = await access.identify(headers).catch((error: unknown) => {
      throw error instanceof Unauthenticated
        ? new Forbidden(`${this.name} does not accept your sign-in.`)
        : error;
    });
    const scopeOf = async (who: Identity, mayBeOld: boolean): Promise<Scope> => {
      const scope = await access.scopeOf(who);
      // A frozen scope stands for the last present, and must not be shown as the past.
      if (isFrozen(scope) && (at || !mayBeOld)) throw new AccessUnknown(NOT_WHILE_FROZEN);
      return hubsName ? calledAs(hubsName, scope) : scope;
    };
    const scope = await scopeOf(identity, mayBeFrozen);
    return {
      runtime: at === undefined ? runtime : await rewound(history.past(), at, runtime.source.now()),
      history,
      identity,
      scope,
      // The groups behind a token can change while the token stays the same.
      refreshScope: async () => scopeOf(await access.identify(headers), true),
      signal,
      readOnly,
    };
  }

  async ask<Name extends ViewName>(
    visitor: Visitor,
    view: Name,
    params: Params,
    asking: Asking,
  ): Promise<ReplyOf<Name>> {
    return answerView(view, callerOf(await this.admit(visitor, asking, servesFrozen(view))), params);
  }
}
