import { describe, expect, test } from "vitest";
import { formatTime, MINUTE, SECOND } from "@/lib/base/time";
import { incidentOf } from "@/lib/history/incident";
import { parseMoment } from "@/lib/history/moment";
import { gapsIn } from "@/lib/history/spans";
import { IncidentTracker } from "@/lib/history/tracker";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { ingest } from "@/lib/store/ingest";
import { KINDS } from "@/lib/store/kinds";
import {
  buildFailed,
  condition,
  failing,
  gitRepository,
  helmRelease,
  helmRepository,
  kustomization,
  RETRIES_SPENT,
} from "@/tests/support/manifests";
import { START, storeOf } from "@/tests/support/recording";

function watching(...manifests: object[]) {
  const store = storeOf(gitRepository("shop/repo"), ...manifests);
  const tracker = new IncidentTracker();
  let now = START;
  /** What the next look finds, after these writes. */
  const after = (wait: number, ...written: object[]) => {
    for (const manifest of written) store.put(ingest(manifest));
    now += wait;
    const scene = { cluster: store.cluster(), now, settings: DEFAULT_SETTINGS, recent: {} };
    return tracker.observe(scene, now).map(({ type, record }) => ({ type, ...incidentOf(record) }));
  };
  return { store, tracker, after };
}

const web = (status = {}, spec = {}) => kustomization("shop/web", { status, spec });
const REFUSED = failing(
  "ReconciliationFailed",
  "Deployment/shop/web dry-run failed (Invalid): spec.replicas is wrong",
);

test("retries with other errors, and flapping, are one incident; a return much later is another", () => {
  const { after } = watching();
  const [{ id }] = after(0, web(buildFailed()));
  expect(after(SECOND)).toEqual([]);
  expect(after(MINUTE, web(REFUSED))).toMatchObject([{ type: "changed", id }]);
  expect(after(MINUTE, web())).toMatchObject([{ type: "ended", id, resolvedAt: "2026-03-01T12:02:01Z" }]);
  expect(after(10 * MINUTE, web(buildFailed()))).toMatchObject([
    { type: "returned", id, returns: 1, openedAt: "2026-03-01T12:00:00Z", resolvedAt: undefined },
  ]);
  after(MINUTE, web());
  const [later] = after(13 * MINUTE, web(buildFailed()));
  expect([later!.type, later!.id === id]).toEqual(["opened", false]);
});

test("an incident keeps its identity through a restart", () => {
  const before = watching();
  const [{ id }] = before.after(0, web(buildFailed()));
  const { tracker, after } = watching(web(buildFailed()));
  tracker.restore(JSON.parse(JSON.stringify(before.tracker.recent().map(({ record }) => record))));
  expect(after(SECOND)).toEqual([]);
  expect(after(MINUTE, web())).toMatchObject([{ type: "ended", id }]);
});

test.each(["stale", "syncing", "forbidden"] as const)(
  "an incident does not end while its kind is %s",
  (state) => {
    const { store, after } = watching();
    after(0, web(buildFailed()));
    store.remove(ingest(web()));
    store.setStatus(KINDS.Kustomization, { state });
    expect(after(MINUTE).filter(({ type }) => type === "ended")).toEqual([]);
    store.setStatus(KINDS.Kustomization, { state: "synced" });
    expect(after(MINUTE)).toMatchObject([{ type: "ended", code: "build-failed" }]);
  },
);

test.each([
  ["was there before continues it", -5 * MINUTE, ["changed"]],
  ["began later is an incident of its own", 20 * MINUTE, ["opened", "ended"]],
])("a deeper cause that %s", (_, began, types) => {
  const { after } = watching(kustomization("shop/base"));
  after(0, web(buildFailed()));
  const broken = {
    ...condition("Ready", "False", "BuildFailed", "no such file"),
    lastTransitionTime: formatTime(START + began),
  };
  const waiting = failing("DependencyNotReady", "dependency 'shop/base' is not ready");
  const updates = after(
    30 * MINUTE,
    kustomization("shop/base", { status: { conditions: [broken] } }),
    web(waiting, { dependsOn: [{ name: "base" }] }),
  );
  expect(updates.map(({ type }) => type)).toEqual(types);
  expect(updates[0]).toMatchObject({ subject: { name: "base" }, blocked: [{ name: "web" }] });
});

test("a victim that only lacks its retry is still the incident of the mended cause", () => {
  const release = (status: object) =>
    helmRelease("shop/app", { spec: { dependsOn: [{ name: "db" }] }, status });
  const { after } = watching(helmRepository("shop/charts"));
  const [{ id, code }] = after(
    0,
    helmRelease("shop/db", { status: failing("UpgradeFailed", "Helm upgrade failed: it broke") }),
    release(failing("DependencyNotReady", "dependency 'shop/db' is not ready")),
  );
  const spent = { conditions: RETRIES_SPENT.conditions.slice(0, 2) };
  expect(after(MINUTE, helmRelease("shop/db"), release(spent))).toMatchObject([
    { type: "changed", id, code: "helm-retries-spent" },
  ]);
  expect(after(MINUTE, release({}))).toMatchObject([{ type: "ended", id, code, subject: { name: "db" } }]);
});

describe("once the cause is mended", () => {
  const VICTIMS = ["a", "b", "c"];
  const release = (name: string, status = {}) =>
    helmRelease(`shop/${name}`, { spec: { dependsOn: [{ name: "db" }] }, status });
  const spentSince = (time: number) => ({
    conditions: RETRIES_SPENT.conditions
      .slice(0, 2)
      .map((one) => ({ ...one, lastTransitionTime: formatTime(time) })),
  });
  function spentVictims() {
    const { after } = watching(helmRepository("shop/charts"));
    const [{ id }] = after(
      0,
      helmRelease("shop/db", { status: failing("UpgradeFailed", "Helm upgrade failed: it broke") }),
      ...VICTIMS.map((name) =>
        release(name, failing("DependencyNotReady", "dependency 'shop/db' is not ready")),
      ),
    );
    const first = after(
      MINUTE,
      helmRelease("shop/db"),
      ...VICTIMS.map((name) => release(name, spentSince(START))),
    );
    return { after, id, first };
  }

  test("all victims that await a retry are that incident, until the last has had it", () => {
    const { after, id, first } = spentVictims();
    expect(first).toMatchObject([{ type: "changed", id, subject: { name: "a" } }]);
    expect(after(20 * MINUTE, release("a"))).toMatchObject([{ type: "changed", id, subject: { name: "b" } }]);
    expect(after(MINUTE, release("c"))).toEqual([]);
    expect(after(MINUTE, release("b"))).toMatchObject([{ type: "ended", id, subject: { name: "db" } }]);
  });

  test.each([
    ["a", failing("UpgradeFailed", "Helm upgrade failed: pre-upgrade hooks failed: job migrate failed")],
    ["b", spentSince(START + 2 * MINUTE)],
  ])("a fault of victim %s's own is another incident", (name, status) => {
    const { after, id } = spentVictims();
    const updates = after(2 * MINUTE, release(name, status));
    expect(updates.filter((update) => update.id !== id)).toMatchObject([
      { type: "opened", subject: { name } },
    ]);
    expect(updates.map(({ type }) => type)).not.toContain("ended");
  });

  test.each([
    ["goes on failing for no known reason opens an incident after five minutes", "ready", [[], ["opened"]]],
    ["waits for the cause's rollout opens none", "rolling", [[], []]],
  ])("a victim that %s", (_, state, types) => {
    const named = state === "rolling" ? "" : ", Widget/shop/one status: 'InProgress'";
    const message = `health check failed after 1s: failed early due to stalled resources: [HelmRelease/shop/db status: 'Failed'${named}]`;
    const db = (status: object) =>
      helmRelease("shop/db", { parent: "shop/web", spec: { timeout: "15m" }, status });
    const { after } = watching(helmRepository("shop/charts"));
    const [{ id }] = after(0, db(RETRIES_SPENT), web(failing("HealthCheckFailed", message), { wait: true }));
    const conditions = [
      condition("Reconciling", "True", "Progressing", "Running 'upgrade' action with timeout of 15m0s"),
      condition("Ready", "Unknown", "Progressing", "Running 'upgrade' action with timeout of 15m0s"),
    ].map((one) => ({ ...one, lastTransitionTime: formatTime(START + MINUTE) }));
    expect(after(MINUTE, db(state === "rolling" ? { conditions } : {}))).toMatchObject([
      { type: "ended", id },
    ]);
    expect([4 * MINUTE, 2 * MINUTE].map((wait) => after(wait).map(({ type }) => type))).toEqual(types);
  });
});

test("gaps are what no span covers", () => {
  const spans = [
    { from: 0, to: 15 },
    { from: 20, to: 30 },
    { from: 50, to: 60 },
  ];
  expect(gapsIn({ from: 10, to: 40 }, spans)).toEqual([
    { from: 15, to: 20 },
    { from: 30, to: 40 },
  ]);
  expect(gapsIn({ from: 21, to: 29 }, spans)).toEqual([]);
  expect(gapsIn({ from: 1, to: 2 }, [])).toEqual([{ from: 1, to: 2 }]);
});

test.each([
  ["90m", "2026-03-01T10:30:00Z"],
  ["1d12h", "2026-02-28T00:00:00Z"],
  ["2026-03-01T09:00:00+01:00", "2026-03-01T08:00:00Z"],
  ["2026-03-01T09:00:00 01:00", "2026-03-01T08:00:00Z"],
  ["2026-03-01 09:00Z", "2026-03-01T09:00:00Z"],
])("%s is %s", (text, time) => expect(formatTime(parseMoment("at", text, START))).toBe(time));

test.each([
  "",
  "yesterday",
  "2026-03-01T09:00:00",
  "2026-03-01 09:00",
  "2026-13-01T09:00:00Z",
  "5",
  "99999d",
])("%j is no moment", (text) =>
  expect(() => parseMoment("at", text, START)).toThrow("expected a time with its zone"),
);
