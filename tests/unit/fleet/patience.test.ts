import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Standing } from "@/lib/api/fleet/standing";
import { Forbidden } from "@/lib/base/errors";
import { PATIENCE, Patience } from "@/server/fleet/patience";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp() {
  const patience = new Patience<{ standing: Standing }>();
  const cluster = { takes: 0, attempts: 0, error: undefined as Error | undefined };
  const attempt = async () => {
    cluster.attempts += 1;
    await new Promise((resolve) => setTimeout(resolve, cluster.takes));
    if (cluster.error) throw cluster.error;
    return { standing: { state: "live" as const } };
  };
  /** What the viewer gets, and after how long. */
  async function ask(viewer = "ann") {
    const began = Date.now();
    let outcome: [string, number] | undefined;
    void patience
      .ask(viewer, attempt)
      .then(
        ({ standing }) => standing.state,
        (error: Error) => error.message,
      )
      .then((said) => (outcome = [said, Date.now() - began]));
    while (!outcome) await vi.advanceTimersByTimeAsync(50);
    return outcome;
  }
  return { cluster, ask };
}

const SILENT = "It has not answered within 3 s.";

test("a slow cluster is waited for once, then shown as stale, and is live again as soon as it is quick", async () => {
  const { cluster, ask } = setUp();
  cluster.takes = 5000;
  expect([await ask(), await ask(), cluster.attempts]).toEqual([[SILENT, PATIENCE], [SILENT, 0], 1]);
  await vi.advanceTimersByTimeAsync(3000);
  expect([await ask(), await ask("bob")]).toEqual([
    ["stale", 250],
    [SILENT, PATIENCE],
  ]);
  await vi.advanceTimersByTimeAsync(5000);
  cluster.takes = 100;
  expect(await ask()).toEqual(["live", 100]);
  cluster.takes = 1000;
  expect(await ask()).toEqual(["live", 1000]);
});

test("a late reply is not shown once it is old, nor after a refusal", async () => {
  const { cluster, ask } = setUp();
  cluster.takes = 5000;
  await ask();
  await vi.advanceTimersByTimeAsync(40_000);
  expect((await ask())[0]).toBe(SILENT);
  cluster.error = new Forbidden("Not any more.");
  await vi.advanceTimersByTimeAsync(5000);
  expect((await ask())[0]).toBe("Not any more.");
});

test("a cluster that turns slow keeps its last reply, as stale", async () => {
  const { cluster, ask } = setUp();
  await ask();
  await vi.advanceTimersByTimeAsync(2000);
  cluster.takes = 5000;
  expect([await ask(), await ask()]).toEqual([
    ["stale", PATIENCE],
    ["stale", 0],
  ]);
});
