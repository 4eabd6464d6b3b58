import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { registerCluster } from "@/server/history/clusters";
import { openDatabase } from "@/server/history/database";
import { openPast } from "@/server/history/open";

test.each([
  ["prod", /the prod that it holds may be another cluster.*kube-system/],
  ["staging", /it has nothing of staging\. It holds prod\./],
])("a history that cannot be matched to %s says why", async (name, why) => {
  const folder = mkdtempSync(join(tmpdir(), "sluice-open-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "history.db");
  const database = await openDatabase(file, "record");
  await registerCluster(database.db, "the UID of kube-system", "prod", 1000);
  await database.close();
  await expect(openPast(file, { info: { mode: "live", name } }, {})).rejects.toThrow(why);
});
