import { z } from "zod";
import { countParam, pageOf, pageParams } from "@/lib/api/params";
import { namespacesOf, severitiesParam } from "@/lib/api/triage/findings";
import { defineView } from "@/lib/api/view";
import { uniqueBy } from "@/lib/base/collections";
import { formatTime, MINUTE } from "@/lib/base/time";
import { sortedDistinct } from "@/lib/base/words";
import { isSource } from "@/lib/flux/kinds";
import { headlineOf, type Incident, incidentOf } from "@/lib/history/incident";
import { parseMoment } from "@/lib/history/moment";
import type { ActionRecord, IncidentRecord, Span } from "@/lib/history/records";
import type { HistoryStatus } from "@/lib/history/status";
import { type Story, storyOf, type StoryParts } from "@/lib/history/story";
import type { Change, Evidence } from "@/lib/triage/finding";
import { BadInput } from "@/lib/base/errors";

/** What the server has read of one window, already cut to the viewer's rights. */
export interface RecordedWindow {
  window: Span;
  /** Newest first, as are the changes and actions. */
  records: readonly IncidentRecord[];
  changes: readonly Change[];
  actions: readonly ActionRecord[];
  gaps: readonly Span[];
}

export interface IncidentRow extends Incident {
  blockedTotal: number;
}

export interface IncidentsReply {
  /** Those that lasted into the window, newest first. */
  incidents: IncidentRow[];
  offset: number;
  total: number;
  from: string;
  to: string;
  /** Nothing was recorded in these, so nothing is known of them. */
  gaps: { from: string; to: string }[];
  /** New revisions of sources, newest first. */
  commits: Change[];
  commitsTotal: number;
  actions: ActionRecord[];
  actionsTotal: number;
  /** Where any incident of the window has its subject or blocked something, whatever the filters. */
  namespaces: string[];
  /** Of the server that answers. A report has none. */
  history?: HistoryStatus;
}

export interface IncidentReply extends Story {
  /** Absent if it is no longer kept, or was never there for this viewer. */
  incident?: Incident;
  evidence: Evidence[];
  /** The story is told up to this moment. */
  to: string;
  history?: HistoryStatus;
}

const MOST_MARKS = 1000;

const incidentsParams = z.object({
  ...pageParams,
  since: z
    .string()
    .default("24h")
    .describe("The start of the window: a time, or how long before its end, such as `7d`."),
  until: z
    .string()
    .optional()
    .describe("The end of the window: a time, or how long ago. The default is now."),
  namespace: z
    .string()
    .optional()
    .describe("Only incidents that lay in this namespace or blocked something in it."),
  severity: severitiesParam.optional(),
  finding: z.string().optional().describe("Only incidents that had a finding with this id."),
  cap: countParam.optional().describe("The most `blocked` objects of each incident to give."),
});

export function windowOf({ since, until }: { since: string; until?: string }, now: number): Span {
  const to = until === undefined ? now : Math.min(now, parseMoment("until", until, now));
  const from = parseMoment("since", since, to);
  // The caller's clock may be a little ahead.
  if (from > to + MINUTE)
    throw new BadInput(`since: ${since} is in the future, or later than the window's end.`);
  return { from: Math.min(to, from), to };
}

/** Without a history, the whole window is one. */
export function gapsOf(fetched: RecordedWindow | undefined, window: Span): IncidentsReply["gaps"] {
  return (fetched?.gaps ?? [window]).map(({ from, to }) => ({ from: formatTime(from), to: formatTime(to) }));
}

/** Many sources may follow one repository. A commit is listed once, for the first that fetched it. */
function commitsIn(newestFirst: readonly Change[]): Change[] {
  const fetches = newestFirst.filter(({ ref, to }) => isSource(ref) && ref.kind !== "HelmChart" && to);
  return uniqueBy(fetches.reverse(), ({ from, to }) => `${from} ${to}`).reverse();
}

export const incidentsView = defineView(
  incidentsParams,
  ({ now, source }, params, fetched?: RecordedWindow): IncidentsReply => {
    const { namespace, severity, finding, cap = Infinity } = params;
    const window = fetched?.window ?? windowOf(params, now);
    const { records = [], changes = [], actions = [] } = fetched ?? {};
    const all = records.map((record) => ({ record, incident: incidentOf(record) }));
    const wanted = all.filter(
      ({ record, incident }) =>
        (!namespace || namespacesOf(incident).includes(namespace)) &&
        (!severity?.length || severity.includes(incident.severity)) &&
        (!finding || record.findings.includes(finding)),
    );
    const { items, offset, total } = pageOf(wanted, params);
    // A commit reaches every namespace, so the filter leaves commits alone.
    const commits = commitsIn(changes);
    const deeds = actions.filter(({ ref }) => !namespace || ref.namespace === namespace);
    return {
      incidents: items.map(({ incident }) => ({
        ...incident,
        blocked: incident.blocked.slice(0, cap),
        blockedTotal: incident.blocked.length,
      })),
      offset,
      total,
      from: formatTime(window.from),
      to: formatTime(window.to),
      gaps: gapsOf(fetched, window),
      commits: commits.slice(0, MOST_MARKS),
      commitsTotal: commits.length,
      actions: deeds.slice(0, MOST_MARKS),
      actionsTotal: deeds.length,
      namespaces: sortedDistinct(all.flatMap(({ incident }) => namespacesOf(incident))),
      history: source.history,
    };
  },
);

const NO_STORY: Story = { story: [], endedAfter: [], endedInGap: false, seconds: 0 };

export const incidentView = defineView(
  z.object({ id: z.string().min(1).max(100).describe("The incident's `id`.") }),
  ({ now, source }, _, fetched?: StoryParts): IncidentReply => ({
    incident: fetched && incidentOf(fetched.record),
    evidence: fetched ? headlineOf(fetched.record).evidence : [],
    ...(fetched ? storyOf(fetched, now) : NO_STORY),
    to: formatTime(now),
    history: source.history,
  }),
);
