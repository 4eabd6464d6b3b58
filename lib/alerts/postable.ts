import { formatTime } from "@/lib/base/time";
import type { Account } from "@/lib/history/records";
import { named } from "@/lib/store/ref";
import { timingInWords, valuesInWords } from "@/lib/triage/changes/words";
import type { Labels } from "./labels";
import type { Alert } from "./ledger";

/** An item of `POST /api/v2/alerts`. */
export interface PostableAlert {
  labels: Labels;
  annotations: { title: string; summary: string; blocked: string; changes?: string; link?: string };
  startsAt: string;
  endsAt: string;
  generatorURL?: string;
}

function changesInWords({ changes, since }: Account): string | undefined {
  const lines = changes.map((change) => {
    const details = [valuesInWords(change), change.link].filter(Boolean).join(" ");
    const heading = `${change.what}, ${named(change.ref)}, ${timingInWords(change, since)}`;
    return details ? `${heading}: ${details}` : heading;
  });
  return lines.join("\n") || undefined;
}

/** `leaseEnd` is when a firing alert lapses, unless it is sent again. */
export function postable(
  alert: Alert,
  leaseEnd: number,
  externalUrl?: string,
  cluster?: string,
): PostableAlert {
  const { labels, account, startsAt, endedAt = leaseEnd } = alert;
  const { title, summary, blockedTotal, finding } = account;
  const link =
    externalUrl &&
    `${externalUrl}/?${new URLSearchParams({ ...(cluster && { cluster }), finding }).toString()}`;
  return {
    labels,
    annotations: { title, summary, blocked: String(blockedTotal), changes: changesInWords(account), link },
    // Alertmanager refuses an end before the start, which a clock that was set back would give.
    startsAt: formatTime(Math.min(startsAt, endedAt)),
    endsAt: formatTime(endedAt),
    generatorURL: link,
  };
}
