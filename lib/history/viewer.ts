// Incidents are recorded once, with Sluice's own rights. This is the only place that cuts them for a viewer.
import { groupOfRef, kindNamed } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { covers, FULL_SCOPE, type Scope } from "@/lib/store/scope";
import { type Finding, isAlarm } from "@/lib/triage/finding";
import { accountOf, headlineOf } from "./incident";
import type { Account, IncidentRecord, Stage } from "./records";
import { MINUTE, parseTime } from "@/lib/base/time";

export interface PastViewer {
  /** Their present rights. */
  scope: Scope;
  /** Set when they have rewound: nothing later is known yet. */
  until?: number;
  now: number;
  /** Triage of a past moment, cut to their rights before any reasoning. */
  findingsAt(at: number): Promise<readonly Finding[]>;
}

export function maySee(scope: Scope, ref: Ref): boolean {
  return covers(scope.list(kindNamed(groupOfRef(ref) ?? "", ref.kind)), ref.namespace);
}

const seesAll = ({ scope }: PastViewer): boolean => scope.key === FULL_SCOPE.key;

/** With the cause out of their sight, they have a finding on one of its victims. */
async function findingIn(
  viewer: PastViewer,
  record: IncidentRecord,
  at: number,
): Promise<Finding | undefined> {
  const reached = new Set(record.reached.flatMap((one) => (one.at <= at ? refId(one.ref) : [])));
  // Seen alone, a fresh wait for something hidden may be no trouble. In an incident it is.
  const alarms = (await viewer.findingsAt(at)).flatMap((finding): Finding[] =>
    isAlarm(finding)
      ? [finding]
      : finding.code === "cause-hidden"
        ? [{ ...finding, severity: "warning" }]
        : [],
  );
  return (
    alarms.find(({ id }) => record.findings.includes(id)) ??
    alarms.find(({ subject }) => reached.has(refId(subject)))
  );
}

/**
 * An incident as this viewer would have seen it, if at all. No recorded text is passed on to someone with fewer rights:
 * a summary can quote any object. Theirs comes from triage of that moment, within their rights.
 */
export async function asSeenBy(
  viewer: PastViewer,
  record: IncidentRecord,
): Promise<IncidentRecord | undefined> {
  const { scope, until = Infinity } = viewer;
  const [first] = record.reached.filter(({ ref, at }) => at <= until && maySee(scope, ref));
  if (!first) return undefined;
  const resolvedAt =
    record.resolvedAt !== undefined && record.resolvedAt <= until ? record.resolvedAt : undefined;
  if (seesAll(viewer) && record.latest.at <= until) return { ...record, resolvedAt };
  const preferred = Math.min(headlineOf({ ...record, resolvedAt }).at, until);
  // Their own objects may have come to show it only later. Whole minutes, so that the answer can be kept.
  const end = resolvedAt === undefined ? Math.min(until, viewer.now - (viewer.now % MINUTE)) : resolvedAt - 1;
  const moments = [preferred, record.worst.at, record.latest.at, first.at, end];
  for (const at of new Set(moments.filter((time) => time >= first.at && time <= until))) {
    const finding = await findingIn(viewer, record, at);
    if (!finding) continue;
    const account = accountOf(finding, at);
    return {
      id: record.id,
      openedAt: Math.min(at, Math.max(first.at, parseTime(finding.since) ?? 0)),
      resolvedAt,
      returns: record.findings.includes(finding.id) ? record.returns : 0,
      worst: account,
      latest: account,
      findings: [finding.id],
      reached: [finding.subject, ...finding.blocked].map((ref) => ({ ref, at })),
      related: record.related.filter((ref) => maySee(scope, ref)),
      readFrom: [],
    };
  }
  return undefined;
}

/** The stages of an incident, as `asSeenBy` gives its headline. `cut` is what that gave. */
export async function stagesSeenBy(
  viewer: PastViewer,
  record: IncidentRecord,
  cut: IncidentRecord,
  stages: readonly Stage[],
): Promise<Stage[]> {
  const known = stages.filter(({ at }) => at <= (viewer.until ?? Infinity));
  if (seesAll(viewer)) return known;
  const seen: Stage[] = [];
  let last: Account | undefined;
  const own: Stage = { incident: cut.id, at: cut.worst.at, account: cut.worst };
  for (const { incident, at, account: recorded } of [...known, own].sort(
    (left, right) => left.at - right.at,
  )) {
    const finding = recorded && (await findingIn(viewer, record, at));
    const account = finding && accountOf(finding, at);
    // That something changed out of their sight is not theirs to know.
    const isNews = account
      ? account.summary !== last?.summary || account.blockedTotal !== last.blockedTotal
      : !recorded && last !== undefined;
    if (!isNews) continue;
    seen.push({ incident, at: seen.length > 0 ? at : Math.min(at, cut.openedAt), account });
    last = account;
  }
  return seen;
}
