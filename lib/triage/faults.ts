import { MINUTE } from "@/lib/cluster/time";
import { clip } from "@/lib/cluster/words";
import type { Fault } from "./rule";

/** Behind or waiting for longer than this is no longer a rollout. */
export const PATIENCE = 5 * MINUTE;

/** Two retries of a dependency, or one poll of a source. */
export const A_MOMENT = MINUTE;

export const isWithin = (span: number, since: number | undefined, now: number): boolean =>
  since !== undefined && now - since < span;

/** The same fault as a note, while it may still end by itself. */
export function passingIf(mayPass: boolean, fault: Fault): Fault {
  return mayPass ? { ...fault, severity: "info", passing: true } : fault;
}

const PREAMBLES = [
  /^Helm \w+ failed(?: for release \S+ with chart \S+)?: /,
  /^(?:kustomize build failed|failed to checkout and determine revision|health check failed after \S+): /,
  /\/tmp\/[\w-]+\d{4,}\//g,
];

/** The telling part of a controller's message, short enough for a summary. The evidence has all of it. */
export function gist(message: string, length = 150): string {
  const [said = ""] = message.slice(0, 2000).split("\n\nLast Helm logs");
  const plain = PREAMBLES.reduce((text, preamble) => text.replace(preamble, ""), said);
  const text = plain.replace(/\s+/g, " ").trim().replace(/\.$/, "");
  // Go wraps errors from the left, so the cause is at the end.
  if (text.length <= length) return text;
  const head = clip(text, Math.floor(length * 0.4));
  return `${head}${text.slice(head.length - length).trimStart()}`;
}
