import { setImmediate as yieldToInput } from "node:timers/promises";
import { MINUTE } from "@/lib/base/time";
import type { Database } from "./database";

const ROWS_AT_ONCE = 2000;
/** While the database is too large, this share of the time that it covers goes at once. */
const STEP = 0.1;
/** Kept even if the present state alone is larger than the limit. */
const AT_LEAST = 10 * MINUTE;

async function dropDocuments(database: Database, cluster: number, before: number): Promise<void> {
  const { db } = database;
  for (let until = -Infinity; until < before; await yieldToInput()) {
    await database.catchUp();
    const edge = await db
      .selectFrom("sluice_documents")
      .select("until")
      .where("cluster", "=", cluster)
      .where("until", "<=", before)
      .orderBy("until")
      .offset(ROWS_AT_ONCE)
      .limit(1)
      .executeTakeFirst();
    until = edge?.until ?? before;
    await db
      .deleteFrom("sluice_documents")
      .where("cluster", "=", cluster)
      .where("until", "<=", until)
      .execute();
  }
}

async function dropBefore(database: Database, cluster: number, before: number): Promise<void> {
  const { db } = database;
  // The spans go first, so that no moment is offered whose rows are half gone.
  await db.deleteFrom("sluice_spans").where("cluster", "=", cluster).where("until", "<", before).execute();
  await db
    .updateTable("sluice_spans")
    .set({ at: before })
    .where("cluster", "=", cluster)
    .where("at", "<", before)
    .execute();
  const left = await db
    .selectFrom("sluice_spans")
    .select("at")
    .where("cluster", "=", cluster)
    .limit(1)
    .execute();
  // A cluster that nobody has recorded for so long loses its last state and its open incidents too.
  const ended = left.length > 0 ? before : Number.MAX_SAFE_INTEGER;
  await dropDocuments(database, cluster, ended);
  const entries = db.deleteFrom("sluice_entries").where("cluster", "=", cluster);
  const old = db
    .selectFrom("sluice_incidents")
    .select("id")
    .where("cluster", "=", cluster)
    .where("until", "<", ended);
  await entries.where("type", "=", "stage").where("owner", "in", old).execute();
  await entries.where("type", "!=", "stage").where("at", "<", before).execute();
  await db.deleteFrom("sluice_incidents").where("cluster", "=", cluster).where("until", "<", ended).execute();
}

/**
 * Drops what is older than each cluster's own retention, and then the oldest of all until the database fits.
 * It returns whether it does.
 */
export async function enforceLimits(database: Database, maxSize: number, now: number): Promise<boolean> {
  const { db } = database;
  const due = await db
    .selectFrom("sluice_clusters")
    .innerJoin("sluice_spans", "cluster", "id")
    .select(({ fn }) => ["id", "retention", fn.min("at").as("oldest")])
    .groupBy(["id", "retention"])
    .execute();
  for (const { id, retention, oldest } of due)
    if (oldest < now - retention) await dropBefore(database, id, now - retention);
  let before = Math.min(now, ...due.map(({ oldest, retention }) => Math.max(oldest, now - retention)));
  let fits: boolean;
  while (!(fits = (await database.size()) <= maxSize) && before < now - AT_LEAST) {
    before = Math.min(now - AT_LEAST, Math.ceil(before + (now - before) * STEP));
    for (const { id } of due) await dropBefore(database, id, before);
  }
  await database.shrink();
  return fits;
}
