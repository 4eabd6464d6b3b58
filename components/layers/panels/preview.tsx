import { DatabaseZap } from "lucide-react";
import type { ReactNode } from "react";
import { ShortList } from "@/components/layers/names";
import { usePreview, usePreviewDraft } from "@/components/layers/use-preview";
import { useSummary } from "@/components/live/hooks";
import { Age } from "@/components/ui/age";
import { SeverityBadge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { CommandLine, CopyButton } from "@/components/ui/copy";
import { Section } from "@/components/ui/panel";
import { RefName } from "@/components/ui/ref";
import { Skeleton } from "@/components/ui/states";
import { previewAsMarkdown } from "@/lib/api/preview/markdown";
import type { PreviewReply } from "@/lib/api/preview/view";
import { listsOf, remarksOn, tallyOf, verdictOf } from "@/lib/api/preview/words";
import { messageOf } from "@/lib/base/errors";
import { refId } from "@/lib/store/ref";
import type { Finding } from "@/lib/triage/finding";
import { Fate } from "./impact";
import { PreviewForm } from "./preview-form";

function FindingCard({ severity, title, confidence, summary, evidence, blocked, fix }: Finding): ReactNode {
  return (
    <article className="flex flex-col gap-2 rounded-lg border p-3 wrap-anywhere">
      <div className="flex items-center gap-2">
        <SeverityBadge severity={severity} />
        <h4 className="font-semibold">{title}</h4>
        {confidence !== "established" && (
          <span className="ml-auto shrink-0 text-xs text-muted">{confidence}</span>
        )}
      </div>
      <p>{summary}</p>
      <ol aria-label="What to do" className="flex list-decimal flex-col gap-1.5 pl-4 text-xs">
        {fix.map(({ text, command }) => (
          <li key={command ?? text}>
            <p className={command && "mb-1"}>{text}</p>
            {command && <CommandLine command={command} />}
          </li>
        ))}
      </ol>
      {evidence.length + blocked.length > 0 && (
        <details className="text-xs">
          <summary className="cursor-pointer py-1 text-muted">Why, and what it affects</summary>
          <ShortList
            items={evidence}
            keyOf={({ ref, text }) => `${refId(ref)} ${text}`}
            className="mt-1 gap-1.5"
          >
            {({ ref, text }) => (
              <>
                <RefName to={ref} truncate />
                <p className="text-muted">{text}</p>
              </>
            )}
          </ShortList>
          <ShortList
            items={blocked.filter((one) => !evidence.some(({ ref }) => refId(ref) === refId(one)))}
            keyOf={refId}
            className="mt-1.5 gap-1"
          >
            {(ref) => <RefName to={ref} truncate />}
          </ShortList>
        </details>
      )}
    </article>
  );
}

function Answer({ preview, at }: { preview: PreviewReply; at: number }): ReactNode {
  const { findings, counts, unread, incomplete } = preview;
  const cluster = useSummary()?.source.name ?? "";
  const tone =
    counts.critical > 0
      ? "critical"
      : counts.warning > 0
        ? "warning"
        : (unread ?? incomplete)
          ? "unknown"
          : "ok";
  return (
    <>
      <div role="status">
        <Callout
          tone={tone}
          icon={findings[0]?.code === "data-loss" ? DatabaseZap : undefined}
          title={verdictOf(preview)}
        >
          {tallyOf(preview)}
        </Callout>
      </div>
      {findings.length > 0 && (
        <Section title={`Findings · ${findings.length}`}>
          <ShortList items={findings} keyOf={({ id }) => id} className="gap-2">
            {(finding) => <FindingCard {...finding} />}
          </ShortList>
        </Section>
      )}
      {listsOf(preview).map(({ title, tone: own, entries, exist = false }) => (
        <Fate key={title} title={title} tone={own} entries={entries} isLinked={exist} />
      ))}
      <Section
        title="About this preview"
        actions={
          <CopyButton worded label="Copy as Markdown" text={() => previewAsMarkdown(preview, cluster)} />
        }
      >
        <ul className="flex list-disc flex-col gap-1 pl-4 text-xs wrap-anywhere text-muted">
          <li>
            Made <Age time={at} relative local />. Nothing was written.
          </li>
          {remarksOn(preview).map((remark) => (
            <li key={remark}>{remark}</li>
          ))}
        </ul>
      </Section>
    </>
  );
}

export function PreviewPanel(): ReactNode {
  const { asked, problem } = usePreviewDraft().draft;
  const { data, error, dataUpdatedAt, refetch } = usePreview(true);
  const failure = problem ?? (error ? messageOf(error) : undefined);
  return (
    <>
      <PreviewForm onRepeat={() => void refetch()} />
      {failure ? (
        <div role="alert">
          <Callout tone="critical">{failure}</Callout>
        </div>
      ) : data ? (
        <Answer preview={data} at={dataUpdatedAt} />
      ) : asked ? (
        <Skeleton rows={3} />
      ) : (
        <Section title="Where to get them">
          <CommandLine command="flux build kustomization apps --path ./apps > apps.yaml" />
          <p className="mt-2 text-xs text-muted">
            Give all that each changed Kustomization will apply. A move needs both. The values of Secrets
            never leave your browser.
          </p>
        </Section>
      )}
    </>
  );
}
