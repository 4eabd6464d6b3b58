"use client";

import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { Message } from "@/components/object-page/message";
import { logsUrl } from "@/components/object-page/pod-log";
import { ClusterChip } from "@/components/ui/cluster";
import { SUBJECT_LABELS } from "@/components/ui/confidence";
import { Link } from "@/components/ui/link";
import { TONES } from "@/components/ui/tone";
import { count } from "@/lib/base/words";
import type { Ref } from "@/lib/store/object";
import { sameRef } from "@/lib/store/ref";
import type { Evidence, Finding } from "@/lib/triage/finding";
import { Subject } from "./subject";

interface Hop {
  ref: Ref;
  texts: string[];
  cluster?: string;
}

/** A row of the fleet's inbox says which cluster each object is in. */
interface Chained extends Finding {
  cluster?: string;
  evidence: (Evidence & { cluster?: string })[];
}

const isAt = (hop: Hop, ref: Ref, cluster: string | undefined): boolean =>
  hop.cluster === cluster && sameRef(hop.ref, ref);

const HEAD = 2;
const TAIL = 4;

function linksOf({ evidence, subject, cluster: home }: Chained): Hop[] {
  const links: Hop[] = [];
  for (const { ref, text, cluster } of evidence) {
    const last = links.at(-1);
    if (last && isAt(last, ref, cluster)) last.texts.push(text);
    else links.push({ ref, texts: [text], cluster });
  }
  // A missing object says nothing, and is the cause all the same.
  return links.some((hop) => isAt(hop, subject, home))
    ? links
    : [...links, { ref: subject, texts: [], cluster: home }];
}

function Stop({ marker, children }: { marker: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="group flex gap-2.5">
      <div aria-hidden className="flex w-4 shrink-0 flex-col items-center">
        {marker}
        <span className="w-px flex-1 bg-line-strong group-last:hidden" />
      </div>
      <div className="min-w-0 flex-1 pb-3 group-last:pb-0">{children}</div>
    </li>
  );
}

const DOT = <span className="my-1.5 size-2 shrink-0 rounded-full border-[1.5px] border-faint" />;

/** Advice and notices list what they concern: nothing has failed, so there is no symptom and no root cause. */
const isNotice = ({ severity }: Finding): boolean => severity === "info";

export const chainTitle = (finding: Finding): string =>
  isNotice(finding) ? "Evidence" : "From symptom to cause";

export function Chain({ finding }: { finding: Chained }): ReactNode {
  const [open, setOpen] = useState(false);
  const links = linksOf(finding);
  const cause = links.findLastIndex((hop) => isAt(hop, finding.subject, finding.cluster));
  const foldEnd = Math.min(cause, links.length - TAIL);
  const folded = !open && foldEnd - HEAD > 1 ? foldEnd - HEAD : 0;
  const { icon: Icon, text, tint, border } = TONES[finding.severity];
  return (
    <ol aria-label={chainTitle(finding)}>
      {links.map(({ ref, texts, cluster }, index) => {
        if (folded > 0 && index >= HEAD && index < foldEnd) {
          return (
            index === HEAD && (
              <Stop key={index} marker={DOT}>
                <button type="button" className="link" onClick={() => setOpen(true)}>
                  Show {count(folded, "more link")}
                </button>
              </Stop>
            )
          );
        }
        const isCause = index === cause;
        const before = links[folded > 0 && index === foldEnd ? HEAD - 1 : index - 1];
        return (
          <Stop
            key={index}
            marker={isCause ? <Icon className={clsx("mt-2.5 mb-1 size-4 shrink-0", text)} /> : DOT}
          >
            <div className={clsx(isCause && ["rounded-lg border px-3 py-2", tint, border])}>
              {cluster && cluster !== before?.cluster && (
                <p className="mb-1 flex items-center gap-1.5 text-xs text-muted">
                  {before ? "Goes on in" : "In"} <ClusterChip name={cluster} />
                </p>
              )}
              <div className="flex items-baseline justify-between gap-x-3">
                <Subject cluster={cluster} to={ref} className="text-ink" />
                {ref.kind === "Pod" && (
                  <Link href={logsUrl({ pod: ref })} cluster={cluster} className="link mr-auto text-xs">
                    Logs
                  </Link>
                )}
                {isCause && !isNotice(finding) && (
                  <span className="shrink-0 text-xs font-semibold">{SUBJECT_LABELS[finding.confidence]}</span>
                )}
              </div>
              {texts.map((said) => (
                <Message
                  key={said}
                  text={said}
                  className={clsx("mt-1", isCause ? "text-ink" : "text-muted")}
                />
              ))}
            </div>
          </Stop>
        );
      })}
    </ol>
  );
}
