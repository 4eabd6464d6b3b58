// The operations that write, or whose reply is a stream or a file. The server supplies them: server/http/routes.ts.
import { z } from "zod";
import type { PlanProgress } from "@/lib/actions/progress";
import { actionRequest, runRequest } from "@/lib/actions/request";
import type { Step } from "@/lib/flux/steps";
import type { Header, SNAPSHOT_TYPE } from "@/lib/snapshot/format";
import type { KubeObject } from "@/lib/store/object";
import { MOST_VIEWS, type StreamEvents } from "@/lib/stream/protocol";
import type { Signature, WithCoverage } from "./view";

export type ActionOutcome =
  | { state: "done"; caution?: string }
  | { state: "skipped"; message: string }
  | { state: "requested"; requestedAt?: string; caution?: string };
type ActionReply = WithCoverage<Pick<Step, "action" | "ref"> & ActionOutcome>;
type SnapshotReply = typeof SNAPSHOT_TYPE & Header & { items: KubeObject[] };

const streamParams = z.object({
  view: z
    .array(z.string())
    .max(MOST_VIEWS, `A stream follows at most ${MOST_VIEWS} views.`)
    .default([])
    .describe(
      "The address of a `GET` route with its query, such as `findings?severity=critical`. Repeatable. Without one, it follows `summary`, `findings`, `webhooks` and `decisions`.",
    ),
});

export const actionSignature: Signature<typeof actionRequest, ActionReply> = { params: actionRequest };
export const runSignature: Signature<typeof runRequest, PlanProgress> = { params: runRequest };
export const snapshotSignature: Signature<z.ZodObject, SnapshotReply> = { params: z.object({}) };
export const streamSignature: Signature<typeof streamParams, StreamEvents[keyof StreamEvents]> = {
  params: streamParams,
};
