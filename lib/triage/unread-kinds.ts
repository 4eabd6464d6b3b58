import { groupBy, uniqueBy } from "@/lib/base/collections";
import { listInWords } from "@/lib/base/words";
import { isFlux } from "@/lib/flux/kinds";
import { isCustomKind } from "@/lib/kube/complaints";
import { customKinds } from "@/lib/kube/related-kinds";
import type { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { entryIn } from "@/lib/store/filed";
import {
  groupOfRef,
  isBuiltInGroup,
  type Kind,
  kindNamed,
  KINDS,
  KNOWN_KINDS,
  pluralOf,
} from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { type Finding, type FixStep, isAlarm } from "./finding";
import type { Scene } from "./scene";
import { type Reach, reachesOf } from "./wanted-kinds";

// What a finding says when its chain may go on in a kind that cannot be read.

const ASK_ANOTHER = "Send this finding to someone who may, such as the platform team.";

const namesOf = (kinds: readonly Kind[]): string =>
  listInWords(
    kinds.map(({ id }) => id),
    3,
  );

function missingRight(cluster: Cluster, kinds: readonly Kind[]): FixStep[] {
  const definedPlural = (kind: Kind): string | undefined =>
    customKinds(cluster).find(({ id }) => id === kind.id)?.plural;
  return [...groupBy(kinds, ({ group }) => group)].flatMap(([group, ofGroup]) => {
    const plurals = ofGroup.flatMap((kind) => definedPlural(kind) ?? []);
    // Without definitions to read the plurals from, each kind's status has its own rule.
    if (plurals.length < ofGroup.length)
      return ofGroup.map((kind) => ({
        text: `Sluice cannot follow this into ${kind.id}. ${cluster.statusOf(kind).reason ?? "It may not list this kind."}`,
      }));
    return {
      text: `Sluice may not read ${namesOf(ofGroup)}, so it cannot follow this further. Add this rule to its ClusterRole: { apiGroups: ["${group}"], resources: ["${plurals.join('", "')}"], verbs: ["list", "watch"] }`,
    };
  });
}

/** For kinds that the viewer may list, and that Sluice is refused or holds only in part. */
function beyondSluice(cluster: Cluster, kinds: readonly Kind[]): FixStep[] {
  const refused = kinds.filter((kind) => cluster.statusOf(kind).deniedTo === "sluice");
  const cut = kinds.filter((kind) => {
    const { state, reason, partial } = cluster.statusOf(kind);
    return partial || (state === "not-included" && reason);
  });
  return [
    ...missingRight(cluster, refused),
    ...cut.slice(0, 1).map((first) => ({
      text: `The cause may lie in an object of ${namesOf(cut)} that Sluice does not hold. ${cluster.statusOf(first).reason}`,
    })),
  ];
}

/** For an object that something waits for, and that Sluice does not hold. */
export function unreadKindAdvice(cluster: Cluster, ref: Ref): FixStep[] {
  const kind = cluster.kindOf(ref);
  if (!kind || !cluster.mayList(kind, ref.namespace) || cluster.find(ref)) return [];
  const { state, reason } = cluster.statusOf(kind);
  if (state !== "not-included" || reason) return beyondSluice(cluster, [kind]);
  return [
    {
      text: `Sluice holds no ${kind.id} objects, so it cannot follow this further. For a snapshot, include that kind.`,
    },
  ];
}

/** It goes by the viewer's rights and by what they can see, so it tells nothing of what is hidden. */
function beyondViewer(cluster: Cluster, { subject, confidence }: Finding, kinds: readonly Kind[]): FixStep[] {
  // Without its definition, a kind's group is only a guess.
  const names = listInWords([...new Set(kinds.map(({ kind }) => kind))], 3);
  if (names)
    return [
      { text: `The cause may lie in an object of kind ${names}, which you may not list. ${ASK_ANOTHER}` },
    ];
  const isCustom = isCustomKind(kindNamed(groupOfRef(subject) ?? "", subject.kind));
  return isCustom && confidence === "unexplained" && !cluster.mayList(KINDS.CustomResourceDefinition)
    ? [
        {
          text: `The cause may lie in an object that it owns, of a kind that you may not list. ${ASK_ANOTHER}`,
        },
      ]
    : [];
}

const reachesFrom = entryIn(
  derived((scene: Scene): ReadonlyMap<string, Reach[]> => {
    try {
      return groupBy(reachesOf(scene), ({ from }) => refId(from));
    } catch {
      // The rules read the same objects, and report the one that cannot be read. The findings must still be shown.
      return new Map();
    }
  }),
);

/** Adds the rule or the right that is missing to see what lies behind a finding's subject. */
export function withUnreadKinds(scene: Scene, finding: Finding): Finding {
  const { cluster } = scene;
  const { code, confidence, severity, subject } = finding;
  if (severity === "info" || code === "cause-hidden") return finding;
  const reaches = reachesFrom(scene, refId(subject)) ?? [];
  // What a health check names has its advice beside the step that describes it.
  const isNamed = reaches.some(({ how }) => how === "named");
  const kinds = uniqueBy(
    reaches
      .filter(
        ({ how }) => how === "needed" || (how === "possible" && !isNamed && confidence !== "established"),
      )
      .flatMap((one) => one.kinds),
    ({ id }) => id,
  );
  const namespace = subject.kind === "Namespace" ? subject.name : subject.namespace;
  const mayList = (kind: Kind): boolean => cluster.mayList(kind, namespace);
  const steps = [
    ...beyondSluice(cluster, kinds.filter(mayList)),
    ...beyondViewer(
      cluster,
      finding,
      kinds.filter((kind) => !mayList(kind)),
    ),
  ];
  return steps.length > 0 ? { ...finding, fix: [...finding.fix, ...steps] } : finding;
}

// A custom kind may never finish, as when its conversion webhook is down. Coverage tells of that.
const ALWAYS_READ = KNOWN_KINDS.filter((kind) => isBuiltInGroup(kind.group) || isFlux(kind));

const stillListing = derived((cluster: Cluster) =>
  ALWAYS_READ.filter((kind) => cluster.statusOf(kind).state === "syncing"),
);

/** Flux's kinds are read first. Until the others are in, what looks like a root may be the victim of one of those. */
export function whileListing(cluster: Cluster, finding: Finding): Finding {
  const kinds = stillListing(cluster).map(({ kind }) => pluralOf(kind));
  if (kinds.length === 0 || !isAlarm(finding)) return finding;
  const text = `Sluice is still reading ${listInWords(kinds, 2)}, and may find a deeper cause there. Wait for that before you act.`;
  const confidence = finding.confidence === "established" ? "likely" : finding.confidence;
  return { ...finding, confidence, fix: [{ text }, ...finding.fix] };
}
