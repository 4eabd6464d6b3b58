import { ArrowRightLeft, DatabaseZap, Equal, Pencil, Plus } from "lucide-react";
import { TONES } from "@/components/ui/tone";
import type { PreviewReply } from "@/lib/api/preview/view";
import { groupBy } from "@/lib/base/collections";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { FATE_LOOKS, type Look, saying } from "./looks";

type Entry = [id: string, look: Look];

const all = (refs: readonly Ref[], look: Look): Entry[] => refs.map((ref) => [refId(ref), look]);

function layerLook({ added, changed, dropped }: PreviewReply["layers"][number]): Look {
  const amounts = [added && `+${added}`, changed && `~${changed}`, dropped && `−${dropped}`].filter(Boolean);
  return amounts.length > 0
    ? { icon: Pencil, tone: "info", word: "Changed", note: amounts.join(" ") }
    : saying("No change seen", { icon: Equal, tone: "neutral" });
}

/** What a change does to each node. Of several things, the worst comes last and is the one drawn. */
export function previewLooks({
  layers,
  added,
  changed,
  moved,
  deleted,
  unknown,
  findings,
}: PreviewReply): Map<string, Look> {
  const moves = (end: "from" | "to", verb: string): Entry[] =>
    [...groupBy(moved, (move) => refId(move[end]))].map(([id, { length }]) => [
      id,
      saying(`${verb} ${length}`, { icon: ArrowRightLeft, tone: "info" }),
    ]);
  const problems = findings
    .flatMap(({ severity, ...finding }) => (severity === "info" ? [] : { severity, ...finding }))
    .reverse();
  const losing = [
    ...groupBy([...deleted, ...unknown], ({ dataLoss, dataAtRisk, layer }) =>
      (dataLoss ?? dataAtRisk) && layer ? refId(layer) : undefined,
    ),
  ];
  return new Map([
    ...all(changed, saying("Changed", { icon: Pencil, tone: "info" })),
    ...layers.map((layer): Entry => [refId(layer.ref), layerLook(layer)]),
    ...moves("from", "Gives up"),
    ...moves("to", "Takes over"),
    ...all(added, saying("New", { icon: Plus, tone: "ok" })),
    ...problems.flatMap(({ blocked, code }) =>
      all(
        blocked,
        code === "will-not-land" ? saying("Will not be applied", FATE_LOOKS.stranded) : FATE_LOOKS.stranded,
      ),
    ),
    ...problems.flatMap(({ subject, title, severity }) =>
      all([subject], saying(title, { icon: TONES[severity].icon, tone: severity })),
    ),
    ...losing.map(([id, entries]): Entry => [
      id,
      saying(entries.some((one) => one.dataLoss && deleted.includes(one)) ? "Loses data" : "May lose data", {
        icon: DatabaseZap,
        tone: "critical",
      }),
    ]),
    ...all(
      unknown.map(({ ref }) => ref),
      FATE_LOOKS.unknown,
    ),
    ...all(
      deleted.map(({ ref }) => ref),
      FATE_LOOKS.deleted,
    ),
  ]);
}
