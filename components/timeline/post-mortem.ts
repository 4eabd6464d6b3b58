import { code, evidenceItem, name, oneLine, plain, refsByKind } from "@/lib/api/markdown";
import type { IncidentReply } from "@/lib/api/history/incidents";
import { formatTime } from "@/lib/base/time";
import { count } from "@/lib/base/words";
import { beganAt, type Incident } from "@/lib/history/incident";
import { changeEntry, type StoryEntry } from "@/lib/history/story";
import { valuesInWords } from "@/lib/triage/changes/words";
import { confidenceInWords } from "@/lib/triage/confidence";
import { lengthInWords, NO_CHANGES, NO_PROOF, STAGE_WORDS, whyNoEnding } from "./story-words";

const FOR_THE_AUTHOR = ["What went well", "What went wrong", "Follow-ups"];

const utc = (time: number): string => formatTime(time).slice(0, 19).replace("T", " ");

function entryItem(entry: StoryEntry): string {
  const { at, type, ref, text, link } = entry;
  const [stage, values] = [STAGE_WORDS[type], valuesInWords(entry)];
  const parts = [
    stage && `**${stage}.**`,
    ref && `${name(ref)}:`,
    plain(text),
    values && code(oneLine(values)),
    link,
  ];
  return `- ${utc(Date.parse(at))} ${parts.filter(Boolean).join(" ")}`;
}

const list = (items: readonly (string | false | undefined)[]): string => items.filter(Boolean).join("\n");

/** A draft, with what Sluice knows filled in and the judgements left to its author. */
export function postMortem(
  incident: Incident,
  reply: IncidentReply,
  { cluster, link }: { cluster?: string; link: string },
): string {
  const { title, severity, confidence, subject, summary, blocked, changes, resolvedAt, returns } = incident;
  const { story, evidence, endedAfter, endedInGap } = reply;
  return [
    `# Post-mortem: ${plain(title)}, ${name(subject)}`,
    "## Summary",
    `${plain(summary)}\n_${confidenceInWords(confidence)}_`,
    list([
      cluster && `- Cluster: ${code(cluster)}`,
      `- Severity: ${severity}`,
      `- Began: ${utc(beganAt(incident))} UTC`,
      resolvedAt
        ? `- Ended: ${endedInGap ? "by " : ""}${utc(Date.parse(resolvedAt))} UTC`
        : `- Still open at ${utc(Date.parse(reply.to))} UTC`,
      `- Duration: ${lengthInWords(incident, reply)}`,
      returns > 0 && `- It ended and came back ${count(returns, "time")}`,
      `- In Sluice: ${link}`,
    ]),
    "## Impact",
    blocked.length > 0 ? `It blocked ${count(blocked.length, "object")}.` : "It blocked no other object.",
    list(refsByKind(blocked)),
    "## Timeline (UTC)",
    list(story.map(entryItem)),
    "## What changed",
    changes.length > 0 ? `${NO_PROOF}.` : NO_CHANGES,
    list(changes.map(changeEntry).map(entryItem)),
    evidence.length > 0 && "## From symptom to cause",
    list(evidence.map(evidenceItem)),
    "## How it ended",
    endedAfter.length > 0 ? "Shortly before it ended:" : whyNoEnding(incident, reply),
    list(endedAfter.map(entryItem)),
    ...FOR_THE_AUTHOR.map((heading) => `## ${heading}`),
  ]
    .filter(Boolean)
    .join("\n\n")
    .concat("\n");
}
