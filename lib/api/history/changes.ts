import { z } from "zod";
import { pageOf } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { uniqueBy } from "@/lib/base/collections";
import { formatTime, parseTime } from "@/lib/base/time";
import type { ActionRecord } from "@/lib/history/records";
import { refId } from "@/lib/store/ref";
import type { Change } from "@/lib/triage/finding";
import { triage } from "@/lib/triage/triage";
import { gapsOf, incidentsView, type IncidentsReply, type RecordedWindow, windowOf } from "./incidents";

export interface ChangesReply extends Pick<IncidentsReply, "offset" | "total" | "from" | "to" | "history"> {
  /** Newest first. */
  changes: Change[];
  /** Those that were taken through Sluice, newest first. */
  actions: ActionRecord[];
  actionsTotal: number;
  /** Nothing was recorded in these. Of them, only the changes that present findings name are known. */
  gaps: IncidentsReply["gaps"];
}

const params = incidentsView.params.pick({ since: true, until: true, offset: true, limit: true }).extend({
  namespace: z
    .string()
    .optional()
    .describe("Only changes to objects in this namespace. A source in another one is left out."),
});

export const changesView = defineView(params, (context, given, fetched?: RecordedWindow): ChangesReply => {
  const window = fetched?.window ?? windowOf(given, context.now);
  const timeOf = ({ at }: Change): number => parseTime(at) ?? 0;
  const isWanted = ({ ref }: Change | ActionRecord): boolean =>
    !given.namespace || ref.namespace === given.namespace;
  const gaps = fetched?.gaps ?? [window];
  // Statuses tell of some changes, also where nothing was recorded.
  const named = triage(context)
    .flatMap(({ changes }) => changes)
    .filter((change) => gaps.some(({ from, to }) => timeOf(change) >= from && timeOf(change) <= to));
  const distinct = uniqueBy(named, ({ ref, what, at }) => `${refId(ref)} ${what} ${at}`);
  const changes = [...(fetched?.changes ?? []), ...distinct]
    .filter(isWanted)
    .sort((left, right) => timeOf(right) - timeOf(left));
  const { items, ...page } = pageOf(changes, given);
  const actions = pageOf(fetched?.actions.filter(isWanted) ?? [], given);
  return {
    changes: items,
    ...page,
    from: formatTime(window.from),
    to: formatTime(window.to),
    actions: actions.items,
    actionsTotal: actions.total,
    gaps: gapsOf(fetched, window),
    history: context.source.history,
  };
});
