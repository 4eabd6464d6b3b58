import { expect, onTestFinished, test } from "vitest";
import { inBatches } from "@/server/history/batches";
import { registerCluster } from "@/server/history/clusters";
import { openDatabase } from "@/server/history/database";
import { IN_MEMORY } from "@/server/history/options";
import { enforceLimits } from "@/server/history/retention";

test("a long prune lets the disk catch up before each batch, so that SQLite's log stays small", async () => {
  const database = await openDatabase(IN_MEMORY, "record");
  onTestFinished(() => database.close());
  const { db } = database;
  const cluster = await registerCluster(db, "uid", "prod", 1000);
  await db.insertInto("sluice_spans").values({ cluster, at: 0, until: 10_000 }).execute();
  const rows = [...Array(5000).keys()].map((until) => ({
    cluster,
    name: "a",
    at: 0,
    until,
    patch: 0 as const,
    body: "1",
  }));
  await inBatches(rows, (batch) => db.insertInto("sluice_documents").values(batch).execute());
  const rowsLeft = async () => (await db.selectFrom("sluice_documents").select("until").execute()).length;
  const leftAtEachWait: number[] = [];
  const catchUp = async () => void leftAtEachWait.push(await rowsLeft());
  await enforceLimits({ ...database, catchUp }, Infinity, 10_000);
  expect([...leftAtEachWait, await rowsLeft()]).toEqual([5000, 2999, 998, 0]);
});
