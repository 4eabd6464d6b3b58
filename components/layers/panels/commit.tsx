import type { ReactNode } from "react";
import { useEstate } from "@/components/layers/estate";
import { NodeLink, ShortList } from "@/components/layers/names";
import { useCommit } from "@/components/layers/queries";
import { PROGRESS_LOOKS } from "@/components/layers/use-overlay";
import { useView } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { fleetCommitUrl } from "@/components/live/urls";
import { Age } from "@/components/ui/age";
import { Callout } from "@/components/ui/callout";
import { SearchInput } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/panel";
import { Loaded } from "@/components/ui/states";
import { TONES } from "@/components/ui/tone";
import type { CommitReply, Spread } from "@/lib/api/layers/commit";
import { commitSummary } from "@/lib/api/layers/commit-summary";
import { count, figure, listInWords } from "@/lib/base/words";
import type { Progress } from "@/lib/flux/graph/commit";
import { parseRevision, shortRevision } from "@/lib/flux/revision";

function Revisions(): ReactNode {
  const { go } = useEstate();
  return (
    <Section title="Or pick one that a source holds">
      <Loaded query={useView("layers/revisions", {})}>
        {({ items, total }) =>
          total === 0 ? (
            <p className="text-muted">No source reports a revision.</p>
          ) : (
            <ShortList items={items} keyOf={({ id }) => id} total={total}>
              {({ id, short, origin, sources, firstSeen }) => (
                <button
                  type="button"
                  onClick={() => go({ revision: id })}
                  className="-mx-2 block w-[calc(100%+1rem)] rounded px-2 py-1 text-left hover:bg-sunken"
                >
                  <span className="flex items-baseline justify-between gap-2">
                    <span className="truncate font-mono text-xs font-medium text-accent">{short}</span>
                    <span className="shrink-0 text-xs text-muted">
                      {count(sources, "source")} · <Age time={firstSeen} relative />
                    </span>
                  </span>
                  <span className="block truncate text-xs text-muted">{origin}</span>
                </button>
              )}
            </ShortList>
          )
        }
      </Loaded>
    </Section>
  );
}

function Group({
  title,
  spread,
  progress,
}: {
  title: string;
  spread: Spread;
  progress: Progress;
}): ReactNode {
  const total = spread.counts[progress];
  const { tone } = PROGRESS_LOOKS[progress];
  return (
    total > 0 && (
      <Section title={<span className={TONES[tone].text}>{`${title} · ${figure(total)}`}</span>}>
        <ShortList
          items={spread.items.filter((item) => item.progress === progress)}
          keyOf={({ id }) => id}
          first={progress === "behind" ? 8 : 4}
          total={total}
        >
          {({ id, revision, why }) => (
            <>
              <NodeLink id={id} plain />
              {why && (
                <p className="mb-1.5 text-xs wrap-anywhere text-muted">
                  {(progress === "behind" || progress === "unknown") &&
                    revision &&
                    `At ${shortRevision(revision)}. `}
                  {why}
                </p>
              )}
            </>
          )}
        </ShortList>
      </Section>
    )
  );
}

function Trace(reply: CommitReply): ReactNode {
  const { matched, sources, layers } = reply;
  if (matched.length === 0) {
    return (
      <>
        <Callout tone="unknown" title="Not seen here">
          {commitSummary(reply)}
        </Callout>
        <Revisions />
      </>
    );
  }
  const names = listInWords([...new Set(matched.map(shortRevision))]);
  const isAmbiguous = new Set(matched.map((revision) => parseRevision(revision).digest)).size > 1;
  const has = (progress: Progress): boolean => layers.counts[progress] + sources.counts[progress] > 0;
  const tone = isAmbiguous
    ? "unknown"
    : has("behind") || has("unhealthy")
      ? "warning"
      : has("unknown")
        ? "unknown"
        : "ok";
  return (
    <>
      <Callout tone={tone} title={names}>
        {isAmbiguous && "Several revisions match; paste more of the hash. "}
        {commitSummary(reply)}
      </Callout>
      <Group title="Layers that applied it, but are not Ready" spread={layers} progress="unhealthy" />
      <Group title="Sources behind" spread={sources} progress="behind" />
      <Group title="Layers behind" spread={layers} progress="behind" />
      <Group title="Sources that may be before or past it" spread={sources} progress="unknown" />
      <Group title="Layers that may be before or past it" spread={layers} progress="unknown" />
      <Group title="Sources that hold it" spread={sources} progress="here" />
      <Group title="Layers that applied it" spread={layers} progress="here" />
      <Group title="Sources past it" spread={sources} progress="later" />
      <Group title="Layers past it" spread={layers} progress="later" />
    </>
  );
}

export function CommitPanel(): ReactNode {
  const { address, go } = useEstate();
  const query = useCommit();
  const isInFleet = useLive().fleet.length > 0;
  return (
    <>
      <SearchInput
        label="Paste a hash, tag or link"
        value={address.revision}
        onChange={(revision) => go({ revision })}
        className="w-full"
      />
      {isInFleet && (
        <Link href={fleetCommitUrl(address.revision.trim())} className="link self-start text-xs">
          Follow it through all clusters
        </Link>
      )}
      {address.revision.trim() ? (
        <Loaded query={query}>{(reply) => <Trace {...reply} />}</Loaded>
      ) : (
        <Revisions />
      )}
    </>
  );
}
