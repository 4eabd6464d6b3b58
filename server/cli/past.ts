// What reports read from the history. The database's code loads only when one does.
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { z } from "zod";
import { BadInput, messageOf } from "@/lib/base/errors";
import { readerOf } from "@/lib/history/change-log";
import { CHANGE_DOCUMENTS } from "@/lib/history/documents";
import { parseMoment } from "@/lib/history/moment";
import type { ActionRecord } from "@/lib/history/records";
import type { OperatorSettings } from "@/lib/operators/settings";
import type { Scene } from "@/lib/triage/scene";
import { optionsOf } from "@/server/flags";
import type { Archive } from "@/server/history/archive";
import type * as Opening from "@/server/history/open";
import { historyOptionsOf, IN_MEMORY, withHistoryFlag } from "@/server/history/options";
import type { Past } from "@/server/history/past";
import type { Source } from "@/server/sources/source";
import { keepOpen } from "./keep-open";
import { findSource } from "./source";
import { writeText } from "./terminal";

const atOption = z.object({ at: z.string().optional() });

const openPast: typeof Opening.openPast = async (...given) =>
  (await import("@/server/history/open")).openPast(...given);

export function withPastFlags(command: Command): Command {
  return withHistoryFlag(command).option(
    "--at <time>",
    "as it was then, from the history: 2026-03-01T12:00:00Z, or how long ago, such as 90m",
  );
}

/** Checked here, since a server takes an empty one, as from an unset variable, for the present. */
export function atOf(command: Command): string | undefined {
  const { at } = optionsOf(command, atOption);
  if (at !== undefined) parseMoment("--at", at, Date.now());
  return at;
}

/** Keeps the history open for the duration of `work`. The cluster itself is not read, and need not be there. */
export async function withPast<Result>(
  command: Command,
  work: (past: Past) => Promise<Result>,
  cluster?: string,
): Promise<Result> {
  const { source, settings } = await findSource(command, cluster);
  const mode = source?.info.mode ?? "live";
  const { location } = historyOptionsOf(command, mode);
  if (!location)
    throw new BadInput(
      mode === "snapshot"
        ? "A snapshot is one moment, and has no history."
        : "This needs the history, and --history is off.",
    );
  const { past, caution, close } = await openPast(location, source, settings);
  try {
    if (caution) writeText(process.stderr, `sluice: ${caution}`);
    return await work(past);
  } finally {
    await close();
  }
}

/** The past of a source that is being read, opened when first needed. Undefined while there is no history. */
export function pastOf(
  command: Command,
  source: Source,
  settings: OperatorSettings,
  done: Promise<void>,
): () => Promise<Past | undefined> {
  const { location, isGiven } = historyOptionsOf(command, source.info.mode);
  if (!location) return () => Promise.resolve(undefined);
  const open = keepOpen<Past>(async (work) => {
    const { past, close } = await openPast(location, source, settings);
    await work(past).finally(close);
  }, done);
  return async () => (isGiven || location === IN_MEMORY || existsSync(location) ? open() : undefined);
}

/** For what a command can do without. Only a history that was asked for is complained of. */
async function ifRecorded<Result>(
  command: Command,
  source: Source,
  settings: OperatorSettings,
  work: (archive: Archive) => Promise<Result>,
): Promise<Result | undefined> {
  const { location, isGiven } = historyOptionsOf(command, source.info.mode);
  if (!location || !(isGiven || existsSync(location))) return undefined;
  try {
    const opened = await openPast(location, source, settings);
    return await work(opened.past.archive).finally(opened.close);
  } catch (error) {
    if (isGiven) writeText(process.stderr, `sluice: ${messageOf(error)}`);
    return undefined;
  }
}

/** Findings say more of what changed where a recorder has seen it. */
export function recordedChanges(
  command: Command,
  source: Source,
  settings: OperatorSettings,
): Promise<Scene["recorded"]> {
  return ifRecorded(command, source, settings, async (archive) =>
    readerOf((await archive.remembered([CHANGE_DOCUMENTS])).changes),
  );
}

export function recordActions(
  command: Command,
  source: Source,
  settings: OperatorSettings,
  actions: readonly ActionRecord[],
): Promise<void> {
  return ifRecorded(command, source, settings, async ({ db, cluster }) => {
    const { storedAction, addEntries } = await import("@/server/history/recorder");
    await addEntries(db, cluster, actions.map(storedAction));
  });
}
