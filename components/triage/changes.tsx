import type { ReactNode } from "react";
import { InClusterWords } from "@/components/ui/cluster";
import { Section } from "@/components/ui/panel";
import { RefLink } from "@/components/ui/ref";
import { timingInWords, valuesInWords } from "@/lib/triage/changes/words";
import type { Change, Finding } from "@/lib/triage/finding";

/** From what to what, and the link that compares the two. */
export function ChangeValues({ change }: { change: Pick<Change, "from" | "to" | "link"> }): ReactNode {
  const { from, to, link } = change;
  const values = valuesInWords(change);
  return (
    <>
      {values && (
        <code title={[from, to].filter(Boolean).join(" → ")} className="font-mono text-xs text-muted">
          {values}
        </code>
      )}
      {link && (
        <a href={link} target="_blank" rel="noreferrer" className="link text-xs">
          Compare
        </a>
      )}
    </>
  );
}

function Row({ change, since }: { change: Change; since?: string }): ReactNode {
  const { at, ref, what } = change;
  return (
    <li className="grid grid-cols-[5rem_minmax(0,1fr)] items-baseline gap-x-4 gap-y-0.5 py-1.5 @2xl:grid-cols-[5rem_minmax(0,2fr)_minmax(0,3fr)]">
      <time dateTime={at} title={at} className="text-xs text-muted tabular-nums">
        {timingInWords(change, since)}
      </time>
      <RefLink to={ref} />
      <p className="col-start-2 flex flex-wrap items-baseline gap-x-2 wrap-anywhere @2xl:col-start-3">
        <span>{what}</span>
        <ChangeValues change={change} />
      </p>
    </li>
  );
}

export function Changes({
  finding: { changes, since },
  cluster,
}: {
  finding: Finding;
  cluster?: string;
}): ReactNode {
  if (changes.length === 0) return null;
  return (
    <Section
      title={
        <>
          What changed
          <InClusterWords name={cluster} />
        </>
      }
      actions={<p className="text-xs text-muted">Close in time, which is no proof of cause</p>}
    >
      <ul aria-label="What changed" className="divide-y border-y">
        {changes.map((change, index) => (
          <Row key={index} change={change} since={since} />
        ))}
      </ul>
    </Section>
  );
}
