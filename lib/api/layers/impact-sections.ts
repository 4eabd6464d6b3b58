import type { Impact, ImpactEntry } from "@/lib/flux/impact/impact";
import type { ImpactReply } from "./prune";

export interface ImpactSection {
  title: string;
  tone: "critical" | "warning" | "unknown" | "ok";
  entries: ImpactEntry[];
  /** More than `entries` when the reply is one page of several. */
  total: number;
}

type Lists = Pick<Impact, "deleted" | "unknown" | "stranded" | "kept">;

export function totalsOf({ deleted, unknown, kept, stranded }: Lists): ImpactReply["totals"] {
  return {
    deleted: deleted.length,
    unknown: unknown.length,
    kept: kept.length,
    stranded: stranded.length,
    dataLost: deleted.filter(({ dataLoss }) => dataLoss).length,
    dataAtRisk: unknown.filter(({ dataLoss }) => dataLoss).length,
    deletedAtRisk: deleted.filter(({ dataAtRisk }) => dataAtRisk).length,
  };
}

/** A blast radius as people read it, on the page and in a terminal. Empty sections are left out. */
export function sectionsOf({
  deleted,
  unknown,
  stranded,
  kept,
  totals,
}: Lists & Pick<ImpactReply, "totals">): ImpactSection[] {
  const isLost = ({ dataLoss }: ImpactEntry): boolean => dataLoss === true;
  const holdsNone = ({ dataLoss, dataAtRisk }: ImpactEntry): boolean => !dataLoss && !dataAtRisk;
  const sections: ImpactSection[] = [
    { title: "Data lost", tone: "critical", entries: deleted.filter(isLost), total: totals.dataLost },
    {
      title: "Data that may be lost",
      tone: "critical",
      entries: [...deleted.filter(({ dataAtRisk }) => dataAtRisk), ...unknown.filter(isLost)],
      total: totals.deletedAtRisk + totals.dataAtRisk,
    },
    {
      title: "Deleted",
      tone: "critical",
      entries: deleted.filter(holdsNone),
      total: totals.deleted - totals.dataLost - totals.deletedAtRisk,
    },
    {
      title: "Cannot be known",
      tone: "unknown",
      entries: unknown.filter(holdsNone),
      total: totals.unknown - totals.dataAtRisk,
    },
    { title: "Survives, but stops reconciling", tone: "warning", entries: stranded, total: totals.stranded },
    { title: "Survives", tone: "ok", entries: kept, total: totals.kept },
  ];
  return sections.filter(({ total }) => total > 0);
}
