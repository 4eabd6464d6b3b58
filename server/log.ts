import { AsyncLocalStorage } from "node:async_hooks";
import { pino } from "pino";
import { messageOf } from "@/lib/base/errors";
import { textAt } from "@/lib/base/fields";
import { redactText } from "@/lib/store/redact";

let write = (line: string): unknown => process.stderr.write(line);

const clusterAtWork = new AsyncLocalStorage<string>();

/** Every line that `work` logs, now or later, names this cluster. */
export const loggingAs = <Result>(cluster: string | undefined, work: () => Result): Result =>
  cluster === undefined ? work() : clusterAtWork.run(cluster, work);

/** JSON lines on standard error, since standard output belongs to reports. Never log a header. */
export const log = pino(
  {
    level: process.env.SLUICE_LOG_LEVEL ?? "info",
    base: undefined,
    mixin: () => ({ cluster: clusterAtWork.getStore() }),
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // An error's other fields can hold a request, with its credentials.
    serializers: {
      err: (error: unknown) => redactText((error instanceof Error && error.stack) || messageOf(error)),
    },
  },
  { write: (line) => write(line) },
);

/** For a report: the first warning of each sort, as a sentence. Whoever sets a level asks for the whole log. */
export function logForPeople(): void {
  if (process.env.SLUICE_LOG_LEVEL) return;
  log.level = "warn";
  const said = new Set<string | undefined>();
  write = (line) => {
    const entry: unknown = JSON.parse(line);
    const message = textAt(entry, "msg");
    // A report says these itself, once it knows that they last.
    if (said.has(message) || textAt(entry, "problem") || textAt(entry, "state") === "forbidden") return;
    said.add(message);
    const [subject, cause] = [
      ["kind", "group", "cluster"],
      ["cause", "err", "error"],
    ].map((fields) => fields.map((field) => textAt(entry, field)).find(Boolean));
    const sentence = [`${message}${subject ? ` (${subject})` : ""}`, cause].filter(Boolean).join(": ");
    const hint =
      said.size === 1 ? "\nsluice: Repeats are left out; SLUICE_LOG_LEVEL=warn logs them all." : "";
    process.stderr.write(`sluice: ${sentence.replace(/\p{Cc}+/gu, " ")}${hint}\n`);
  };
}
