"use client";

import { History, Inbox, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSummary } from "@/components/live/hooks";
import { useIncidentOf, useOnDemand } from "@/components/live/on-demand";
import { useLive } from "@/components/live/provider";
import { linkToShare, pageUrl } from "@/components/live/urls";
import { Subject } from "@/components/triage/subject";
import { Badge, SeverityBadge } from "@/components/ui/badge";
import { Button, buttonClass } from "@/components/ui/button";
import { SUBJECT_LABELS } from "@/components/ui/confidence";
import { CopyButton } from "@/components/ui/copy";
import { Link } from "@/components/ui/link";
import { localMoment, zoneAt } from "@/components/ui/local-time";
import { Facts, Section } from "@/components/ui/panel";
import { RefLink } from "@/components/ui/ref";
import { Empty, Loaded, Skeleton } from "@/components/ui/states";
import type { IncidentReply } from "@/lib/api/history/incidents";
import { count, figure } from "@/lib/base/words";
import { beganAt, type Incident } from "@/lib/history/incident";
import { changeEntry } from "@/lib/history/story";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { windowAround } from "./address";
import { postMortem } from "./post-mortem";
import { StoryEntries } from "./story-entries";
import { lengthInWords, NO_CHANGES, NO_PROOF, whyNoEnding } from "./story-words";
import { useSettleAddress } from "@/components/live/settle-address";

const FIRST_BLOCKED = 8;
const MORE_BLOCKED = 200;

const SKELETON = (
  <div className="p-4">
    <Skeleton rows={3} className="h-24" />
  </div>
);

interface Told {
  incident: Incident;
  reply: IncidentReply;
}

function Heading({ incident, reply }: Told): ReactNode {
  const { id, finding, severity, confidence, title, subject, summary, describedAt, resolvedAt, returns } =
    incident;
  const { cluster } = useLive();
  const { name, rewound } = useSummary()?.source ?? {};
  const findingUrl = pageUrl("/", { finding });
  const draft = (): string => {
    const link = linkToShare({ incident: id }, { cluster, at: rewound?.at });
    return postMortem(incident, reply, { cluster: name, link });
  };
  return (
    <header className="flex flex-col gap-2.5 border-b p-4">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 pr-7">
        <SeverityBadge severity={severity} />
        <Badge tone={resolvedAt ? "ok" : "neutral"}>{resolvedAt ? "Ended" : "Open"}</Badge>
        <h2 className="min-w-0 basis-full text-lg font-semibold tracking-tight wrap-anywhere">{title}</h2>
      </div>
      <p className="wrap-anywhere">{summary}</p>
      <Facts
        facts={{
          [SUBJECT_LABELS[confidence]]: <Subject to={subject} />,
          Began: localMoment(beganAt(incident)),
          Ended: resolvedAt && `${reply.endedInGap ? "by " : ""}${localMoment(Date.parse(resolvedAt))}`,
          Duration: lengthInWords(incident, reply),
          Flapped: returns > 0 ? `It ended and came back ${count(returns, "time")}` : undefined,
        }}
      />
      <div className="mt-1 flex flex-wrap gap-2">
        {!resolvedAt && (
          <Link href={findingUrl} className={buttonClass({ size: "small", variant: "primary" })}>
            <Inbox aria-hidden />
            {rewound ? "See the finding" : "See the live finding"}
          </Link>
        )}
        <Link
          href={findingUrl}
          at={describedAt}
          className={buttonClass({ size: "small", variant: resolvedAt ? "primary" : "secondary" })}
        >
          <History aria-hidden />
          See it as it was
        </Link>
        <CopyButton worded label="Copy as post-mortem" text={draft} />
      </div>
    </header>
  );
}

function Blocked({ refs }: { refs: readonly Ref[] }): ReactNode {
  const [shown, setShown] = useState(FIRST_BLOCKED);
  if (refs.length === 0) return <p className="text-muted">No other object.</p>;
  return (
    <>
      <ul aria-label="What it blocked" className="flex flex-col gap-1">
        {refs.slice(0, shown).map((ref) => (
          <li key={refId(ref)}>
            <RefLink to={ref} />
          </li>
        ))}
      </ul>
      {refs.length > shown && (
        <Button size="small" onClick={() => setShown(shown + MORE_BLOCKED)} className="mt-2">
          Show {figure(Math.min(MORE_BLOCKED, refs.length - shown))} more
        </Button>
      )}
    </>
  );
}

const Note = ({ children }: { children: ReactNode }): ReactNode => (
  <p className="text-xs text-muted">{children}</p>
);

function Body({ incident, reply }: Told): ReactNode {
  const { changes, blocked, openedAt, resolvedAt } = incident;
  const { story, endedAfter } = reply;
  return (
    <div className="flex flex-col gap-5 p-4">
      <Section title="What changed" actions={changes.length > 0 && <Note>{NO_PROOF}</Note>}>
        {changes.length > 0 ? (
          <StoryEntries label="What changed" entries={changes.map(changeEntry)} incident={incident} />
        ) : (
          <p className="text-muted">{NO_CHANGES}</p>
        )}
      </Section>
      <Section
        title="What it blocked"
        actions={blocked.length > 0 && <Note>{count(blocked.length, "object")}</Note>}
      >
        <Blocked refs={blocked} />
      </Section>
      {resolvedAt && (
        <Section title="Shortly before it ended" actions={endedAfter.length > 0 && <Note>{NO_PROOF}</Note>}>
          {endedAfter.length > 0 ? (
            <StoryEntries label="Shortly before it ended" entries={endedAfter} incident={incident} />
          ) : (
            <p className="text-muted">{whyNoEnding(incident, reply)}</p>
          )}
        </Section>
      )}
      <Section
        title="What happened"
        actions={<Note>In {zoneAt(Date.parse(openedAt))}. Choose a time to rewind to it</Note>}
      >
        <StoryEntries label="What happened" entries={story} incident={incident} />
      </Section>
    </div>
  );
}

export function Story({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useOnDemand("incident", { id })} skeleton={SKELETON}>
      {(reply) =>
        reply.incident ? (
          <article aria-label={reply.incident.title}>
            <Heading incident={reply.incident} reply={reply} />
            <Body incident={reply.incident} reply={reply} />
          </article>
        ) : (
          <Empty tone="unknown" icon={SearchX} title="This incident is not in view">
            It is no longer kept, had not begun at this moment, or concerns nothing that you may see.
          </Empty>
        )
      }
    </Loaded>
  );
}

/** Puts a finding's incident in the address, with a window that reaches back to it. */
export function StoryOfFinding({ finding }: { finding: string }): ReactNode {
  const query = useIncidentOf(finding);
  const { incidents: [incident] = [], to = "" } = query.data ?? {};
  const around = incident && windowAround(incident, Date.parse(to));
  const until = around?.until?.toISOString() ?? null;
  useSettleAddress(around && { incident: incident.id, finding: null, window: around.window, until });
  return (
    <Loaded query={query} skeleton={SKELETON}>
      {() =>
        incident ? (
          SKELETON
        ) : (
          <Empty tone="unknown" icon={SearchX} title="No incident is recorded for this finding">
            One that has just begun appears here within a minute.
          </Empty>
        )
      }
    </Loaded>
  );
}
