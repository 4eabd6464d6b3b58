import { z } from "zod";
import { flagParam, refParam } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { SluiceError } from "@/lib/base/errors";
import { redactText } from "@/lib/store/redact";

export interface Logs {
  text: string;
  /** As many lines came as were asked for, so there may be earlier ones. */
  cut: boolean;
}

const logsParams = z.object({
  ref: refParam
    .refine(({ kind }) => kind === "Pod", "only a Pod has logs")
    .describe("A Pod: `Pod/namespace/name`."),
  container: z.string().max(63).optional().describe("Which container of the Pod."),
  previous: flagParam.default(false).describe("Read the run before the last restart."),
  lines: z.coerce
    .number<number>()
    .int()
    .min(1)
    .max(5000)
    .default(500)
    .describe("How many of the last lines to give."),
});

const COLOUR_CODE = new RegExp(`${String.fromCharCode(27)}\\[[0-9;]*[A-Za-z]`, "g");

export function readLogs(raw: string, lines: number): Logs {
  // Colour codes go first, since one between a name and its value would hide the pair.
  const text = redactText(raw.replace(COLOUR_CODE, ""));
  return { text, cut: raw.trimEnd().split("\n").length >= lines };
}

export const logsView = defineView(logsParams, (_, { lines }, fetched?: string): Logs => {
  if (fetched === undefined) throw new SluiceError(404, "snapshot", "A snapshot holds no logs.");
  return readLogs(fetched, lines);
});
