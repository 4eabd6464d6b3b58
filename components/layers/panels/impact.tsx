import { DatabaseZap } from "lucide-react";
import type { ReactNode } from "react";
import { useEstate } from "@/components/layers/estate";
import { ShortList } from "@/components/layers/names";
import { useImpact } from "@/components/layers/queries";
import { Callout } from "@/components/ui/callout";
import { ClusterCommand } from "@/components/ui/cluster-command";
import { OnDemand } from "@/components/ui/on-demand";
import { Section } from "@/components/ui/panel";
import { RefLink, RefName } from "@/components/ui/ref";
import { type Tone, TONES } from "@/components/ui/tone";
import { type ImpactSection, sectionsOf } from "@/lib/api/layers/impact-sections";
import type { ImpactReply } from "@/lib/api/layers/prune";
import { groupBy } from "@/lib/base/collections";
import { commandLine } from "@/lib/base/command";
import { count, figure } from "@/lib/base/words";
import { named, refId } from "@/lib/store/ref";

interface FateProps extends Pick<ImpactSection, "title" | "entries"> {
  tone: Tone;
  total?: number;
  /** False for objects that may not exist yet. */
  isLinked?: boolean;
}

/** Objects that share a reason are listed under it. */
export function Fate({
  title,
  tone,
  entries,
  total = entries.length,
  isLinked = true,
}: FateProps): ReactNode {
  const Name = isLinked ? RefLink : RefName;
  return (
    <Section title={<span className={TONES[tone].text}>{`${title} · ${figure(total)}`}</span>}>
      <ShortList
        items={[...groupBy(entries, ({ reason }) => reason)]}
        keyOf={([reason]) => reason}
        className="gap-2.5"
      >
        {([reason, sharing]) => (
          <div className={`border-l-2 pl-2.5 ${TONES[tone].border}`}>
            {reason && <p className="text-xs wrap-anywhere text-muted">{reason}</p>}
            <ShortList items={sharing} keyOf={({ ref }) => `${ref.apiVersion} ${refId(ref)}`} first={6}>
              {({ ref }) => <Name to={ref} truncate className="py-0.5" />}
            </ShortList>
          </div>
        )}
      </ShortList>
      {total > entries.length && (
        <p className="mt-1 text-xs text-muted">
          {figure(total - entries.length)} more are listed by the command below.
        </p>
      )}
    </Section>
  );
}

function ImpactSummary({ totals, removal, target, partial }: ImpactReply): ReactNode {
  const { deleted, unknown, dataLost, dataAtRisk, deletedAtRisk } = totals;
  const act = removal === "drop" ? `Dropping ${named(target)} from Git` : "Deleting it";
  const outcome =
    deleted > 0 ? count(deleted, removal === "drop" ? "object" : "other object") : "nothing for certain";
  const holdsData = dataLost + dataAtRisk + deletedAtRisk > 0;
  return (
    <Callout
      tone={holdsData ? "critical" : deleted > 0 ? "warning" : unknown > 0 || partial ? "unknown" : "ok"}
      icon={holdsData ? DatabaseZap : undefined}
      title={dataLost > 0 ? "Data would be lost" : holdsData ? "Data may be lost" : undefined}
    >
      {deleted + unknown === 0
        ? `${act} would delete nothing${removal === "drop" ? "" : " else"} that Sluice can see.`
        : `${act} would delete ${outcome}${unknown > 0 ? `, and perhaps ${count(unknown, "more", "more")}` : ""}.`}
      {partial && " Some kinds could not be searched, so more may go."}
    </Callout>
  );
}

export function ImpactPanel(): ReactNode {
  const { address, go } = useEstate();
  const query = useImpact();
  return (
    <OnDemand query={query}>
      {(impact) => {
        const { warnings, notes, target, removal } = impact;
        return (
          <>
            <ImpactSummary {...impact} />
            {warnings.map((warning) => (
              <Callout key={warning} tone="warning">
                {warning}
              </Callout>
            ))}
            {sectionsOf(impact).map((section) => (
              <Fate key={section.title} {...section} />
            ))}
            <Section title="About this preview">
              <ul className="mb-2 flex list-disc flex-col gap-1 pl-4 text-xs wrap-anywhere text-muted">
                {notes.map((note) => (
                  <li key={note}>{note}</li>
                ))}
              </ul>
              <ClusterCommand
                command={commandLine(
                  "sluice",
                  "impact",
                  refId(target),
                  ...(removal === "drop" ? ["--drop"] : []),
                )}
              />
            </Section>
            {address.drop && address.focus && (
              <button
                type="button"
                className="link self-start"
                onClick={() => go({ panel: "inventory", drop: null })}
              >
                Back to the inventory
              </button>
            )}
          </>
        );
      }}
    </OnDemand>
  );
}
