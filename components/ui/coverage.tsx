import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useIsPast } from "@/components/live/rewind";
import { groupBy } from "@/lib/base/collections";
import { count, listInWords } from "@/lib/base/words";
import type { Coverage, CoverageState, KindCoverage } from "@/lib/store/coverage";
import { Age } from "./age";
import { Badge } from "./badge";
import { Callout } from "./callout";
import type { Tone } from "./tone";

const LOOKS: Record<CoverageState, { word: string; tone: Tone }> = {
  stale: { word: "Stale", tone: "warning" },
  forbidden: { word: "Forbidden", tone: "warning" },
  syncing: { word: "Still reading", tone: "info" },
  synced: { word: "Checked", tone: "ok" },
  "not-installed": { word: "Not installed", tone: "neutral" },
  "not-included": { word: "Not included", tone: "unknown" },
};

function nameOf({ kind, namespaces }: KindCoverage): string {
  return namespaces === undefined ? kind : `${kind} (${count(namespaces, "namespace")})`;
}

/** Why a kind is not installed only repeats the badge, and would give each such kind a row of its own. */
function withoutRepeats(kind: KindCoverage): KindCoverage {
  return kind.state === "not-installed" ? { ...kind, reason: undefined } : kind;
}

function groupsOf(coverage: Coverage): [KindCoverage, Coverage][] {
  const order = Object.keys(LOOKS);
  return [...groupBy(coverage.map(withoutRepeats), ({ state, reason }) => `${state} ${reason}`).values()]
    .flatMap((kinds): [KindCoverage, Coverage][] => (kinds[0] ? [[kinds[0], kinds]] : []))
    .sort(([left], [right]) => order.indexOf(left.state) - order.indexOf(right.state));
}

/** Everything that was and was not looked at, so that "nothing found" can be trusted. */
export function CoverageList({ coverage }: { coverage: Coverage }): ReactNode {
  return (
    <ul className="flex flex-col gap-3 text-left">
      {groupsOf(coverage).map(([{ state, reason, since }, kinds]) => (
        <li
          key={`${state} ${reason}`}
          className="grid items-start justify-items-start gap-x-3 gap-y-1 sm:grid-cols-[7rem_1fr]"
        >
          <Badge tone={LOOKS[state].tone} icon={state === "forbidden" ? Lock : undefined}>
            {LOOKS[state].word}
          </Badge>
          <div className="min-w-0 wrap-anywhere">
            <p className="text-ink">{kinds.map(nameOf).join(", ")}</p>
            <p className="text-xs whitespace-pre-wrap text-muted">
              {reason}
              {since && (
                <>
                  {" "}
                  Last current <Age time={since} relative />.
                </>
              )}
            </p>
          </div>
        </li>
      ))}
    </ul>
  );
}

/** Says so when a kind that a screen depends on could not be read. The shell reports stale and syncing kinds. */
export function CoverageNote({
  coverage,
  kinds,
}: {
  coverage: Coverage;
  kinds: readonly string[];
}): ReactNode {
  const absent = useIsPast() ? "Not recorded at this moment" : "Not in this snapshot";
  const gaps = coverage.filter(
    ({ kind, state }) => kinds.includes(kind) && (state === "forbidden" || state === "not-included"),
  );
  if (gaps.length === 0) return null;
  const names = listInWords(gaps.map(({ kind }) => kind));
  const forbidden = gaps.some(({ state }) => state === "forbidden");
  return (
    <Callout tone="unknown" icon={forbidden ? Lock : undefined}>
      <details>
        <summary className="text-muted">
          {forbidden ? `Not checked, for lack of a right: ${names}.` : `${absent}: ${names}.`}
        </summary>
        <div className="py-2">
          <CoverageList coverage={gaps} />
        </div>
      </details>
    </Callout>
  );
}
