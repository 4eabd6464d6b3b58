import pLimit from "p-limit";
import type { z } from "zod";
import { kindAt } from "@/lib/api/objects/k8s";
import { readableRef } from "@/lib/api/objects/yaml";
import { OPERATIONS, type ReplyOf, type ViewName } from "@/lib/api/registry";
import type { View, ViewContext, WithCoverage } from "@/lib/api/view";
import { NotFound } from "@/lib/base/errors";
import { fieldsAt } from "@/lib/base/fields";
import { formatTime, parseTime } from "@/lib/base/time";
import type { Survey } from "@/lib/flux/impact/survey";
import { parseWith } from "@/lib/input/schema";
import { ingest } from "@/lib/store/ingest";
import { refId } from "@/lib/store/ref";
import type { Identity } from "@/server/kube/identity";
import { collectionPath, objectPath } from "@/server/kube/paths";
import { inSlices } from "@/server/slices";
import type { Source } from "@/server/sources/source";
import { eventsAs, getAs, logsAs } from "./objects";
import { previewAs } from "./preview";
import { surveyed } from "./surveyed";
import { type RecordedWindow, windowOf } from "@/lib/api/history/incidents";
import type { Past } from "@/server/history/past";

/** Who asks, and of what. */
export interface Caller {
  source: Source;
  identity: Identity;
  readOnly: boolean;
  /** The cluster as they may see it now. */
  context: () => ViewContext;
  /** Undefined when history is off. */
  past?: () => Past | undefined;
  signal?: AbortSignal;
}

/** The views whose `answer` takes something fetched. */
type OnDemandName = {
  [Name in ViewName]: Parameters<(typeof OPERATIONS)[Name]["answer"]>[2] extends undefined ? never : Name;
}[ViewName];

type Fetcher<Reply> = (caller: Caller, given: unknown) => Reply | Promise<Reply>;

/** One survey can list every kind in the cluster, so they take turns. */
const inTurn = pLimit(4);

function surveying<Reply>(view: View<z.ZodType, Reply, Survey>): Fetcher<WithCoverage<Reply>> {
  return ({ source, identity, signal, context }, given) =>
    inTurn(() => {
      const present = context();
      const ask = (survey: Survey): Promise<WithCoverage<Reply>> =>
        inSlices(present, () => view.answer(present, given, survey));
      return surveyed(present.cluster, source.gateway?.(identity), ask, signal);
    });
}

function inWindow<Reply>(
  view: View<z.ZodType<Parameters<typeof windowOf>[0]>, Reply, RecordedWindow>,
): Fetcher<WithCoverage<Reply>> {
  return async ({ source, context, past }, given) => {
    const until = parseTime(source.info.rewound?.at);
    const window = windowOf(parseWith(view.params, given), until ?? source.now());
    const recorded = await past?.()?.window(context().cluster.scope, window, until);
    const present = context();
    return inSlices(present, () => view.answer(present, given, recorded));
  };
}

/** Each does its I/O as the viewer, and leaves the answer to the view. The compiler wants one for every such view. */
const ON_DEMAND: { [Name in OnDemandName]: Fetcher<ReplyOf<Name>> } = {
  impact: surveying(OPERATIONS.impact),
  preview: (caller, given) => inTurn(previewAs, caller, given),
  "layers/inventory": surveying(OPERATIONS["layers/inventory"]),

  incidents: inWindow(OPERATIONS.incidents),
  changes: inWindow(OPERATIONS.changes),

  async incident({ source, context, past }, given) {
    const view = OPERATIONS.incident;
    const { id } = parseWith(view.params, given);
    const until = parseTime(source.info.rewound?.at);
    return view.answer(context(), given, await past?.()?.story(context().cluster.scope, id, until));
  },

  session({ source, identity, readOnly, context }, given) {
    const who =
      identity.via === "own-account" ? { groups: [] } : { user: identity.user, groups: identity.groups };
    return OPERATIONS.session.answer(context(), given, { ...who, readOnly, now: formatTime(source.now()) });
  },

  async "object/read"(caller, given) {
    const view = OPERATIONS["object/read"];
    if (!caller.source.gateway) return view.answer(caller.context(), given);
    const found = await getAs(
      caller,
      readableRef(caller.context().cluster, parseWith(view.params, given).ref),
    );
    const object = found && ingest(found);
    return view.answer(caller.context(), given, {
      object,
      events: object && (await eventsAs(caller, object)),
    });
  },

  async "object/yaml"(caller, given) {
    const view = OPERATIONS["object/yaml"];
    const ref = readableRef(caller.context().cluster, parseWith(view.params, given).ref);
    const object = await getAs(caller, ref);
    if (caller.source.gateway && !object) throw new NotFound(`${refId(ref)} does not exist.`);
    return view.answer(caller.context(), given, object);
  },

  async "object/logs"(caller, given) {
    const view = OPERATIONS["object/logs"];
    const { ref, ...request } = parseWith(view.params, given);
    return view.answer(caller.context(), given, await logsAs(caller, { pod: ref, ...request }));
  },

  async k8s({ source, identity, signal, context }, given) {
    const {
      path,
      limit,
      labelSelector = "",
      fieldSelector = "",
      ...page
    } = parseWith(OPERATIONS.k8s.params, given);
    if (!source.api || !source.gateway) return OPERATIONS.k8s.answer(context(), given);
    // The path is built again from its parts and from discovery, so none of the caller's text is passed on as it is.
    const { name, namespace, version, plural } = path;
    const resource = { ...kindAt(await source.gateway(identity).servedKinds(), path), version, plural };
    const query = { limit: String(limit), labelSelector, fieldSelector, continue: page.continue ?? "" };
    const request = name
      ? { path: objectPath(resource, { namespace, name }) }
      : { path: collectionPath(resource, namespace), query };
    return OPERATIONS.k8s.answer(
      context(),
      given,
      fieldsAt(await source.api.json({ ...request, as: identity, signal })) ?? {},
    );
  },
};

/** Whether it needs `Caller.past`. */
export const readsHistory = (name: ViewName): boolean => ["incidents", "incident", "changes"].includes(name);

export function isOnDemand(name: string): name is OnDemandName {
  return Object.hasOwn(ON_DEMAND, name);
}

/** A view's answer, for a route, a stream or a command alike. */
export async function answerView<Name extends ViewName>(
  name: Name,
  caller: Caller,
  given: unknown,
): Promise<ReplyOf<Name>> {
  const fetchers: { [Each in ViewName]?: Fetcher<ReplyOf<Each>> } = ON_DEMAND;
  const views: { [Each in ViewName]: { answer(context: ViewContext, given: unknown): ReplyOf<Each> } } =
    OPERATIONS;
  return fetchers[name]?.(caller, given) ?? views[name].answer(caller.context(), given);
}
