// What the history database holds, as JSON. What a release has written must still be read: add optional fields only.
import { z } from "zod";
import { CONFIDENCES, SEVERITIES } from "@/lib/triage/finding";

const ref = z.object({
  apiVersion: z.string().optional(),
  group: z.string().optional(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
});

export { ref as refRecord };

export const changeRecord = z.object({
  at: z.string(),
  ref,
  what: z.string(),
  from: z.string().optional(),
  to: z.string().optional(),
  link: z.string().optional(),
});

export const actionRecord = z.object({
  at: z.string(),
  actor: z.string(),
  action: z.enum(["reconcile", "suspend", "resume"]),
  ref,
  reason: z.string().optional(),
});

/** Something that a person did through Sluice. */
export type ActionRecord = z.output<typeof actionRecord>;

const account = z.object({
  at: z.number(),
  finding: z.string(),
  code: z.string(),
  title: z.string(),
  severity: z.enum(SEVERITIES),
  confidence: z.enum(CONFIDENCES),
  subject: ref,
  summary: z.string(),
  since: z.string().optional(),
  evidence: z.array(z.object({ ref, text: z.string() })),
  changes: z.array(changeRecord),
  blockedTotal: z.number(),
});

/** What a finding said at one recorded moment. */
export type Account = z.output<typeof account>;

export const stageRecord = z.object({ incident: z.string(), at: z.number(), account: account.optional() });

/** How an incident stood from one moment on. Without an account, it had ended. */
export type Stage = z.output<typeof stageRecord>;

export const incidentRecord = z.object({
  /** Random, so that it tells a viewer nothing of a subject that they may not see. */
  id: z.string(),
  openedAt: z.number(),
  resolvedAt: z.number().optional(),
  /** Set while `latest` is of a victim that awaits its retry: when the cause itself went. */
  mendedAt: z.number().optional(),
  /** How often it ended and came back. */
  returns: z.number(),
  worst: account,
  latest: account,
  /** The ids that its findings have had. Links name these. */
  findings: z.array(z.string()),
  /** Each subject and victim, with when it first was one. */
  reached: z.array(z.object({ ref, at: z.number() })),
  /** The objects whose changes belong in its story. */
  related: z.array(ref),
  /** The kinds that its last finding was read from. While one cannot be read, its end cannot be told. */
  readFrom: z.array(z.object({ group: z.string(), kind: z.string() })),
  /** Of its subject's Namespace, so that its alert keeps its labels through a restart while the cluster is away. */
  namespaceLabels: z.record(z.string(), z.string()).optional(),
});

export type IncidentRecord = z.output<typeof incidentRecord>;

/** A stretch of time. */
export interface Span {
  from: number;
  to: number;
}
