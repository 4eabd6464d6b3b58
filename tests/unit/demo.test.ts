import { expect, onTestFinished, test, vi } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/base/time";
import { fluxObjects } from "@/lib/flux/model";
import { patchFor } from "@/lib/flux/requests";
import { IncidentTracker } from "@/lib/history/tracker";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { refId } from "@/lib/store/ref";
import { FULL_SCOPE } from "@/lib/store/scope";
import { triage } from "@/lib/triage/triage";
import { demoSource } from "@/server/demo/source";
import { demoWorld } from "@/server/demo/story";
import { History } from "@/server/history/history";
import { IN_MEMORY } from "@/server/history/options";
import { Runtime } from "@/server/runtime";

function startDemo() {
  const world = demoWorld(Date.parse("2027-03-01T12:00:00Z"));
  const source = demoSource(world);
  const stop = new AbortController();
  source.start(stop.signal);
  onTestFinished(() => stop.abort());
  const scene = () => ({
    cluster: source.store.cluster(),
    now: world.now,
    settings: DEFAULT_SETTINGS,
    recent: {},
  });
  const alarms = () => triage(scene()).filter(({ severity }) => severity !== "info");
  return { world, scene, alarms, wait: (time: number) => world.advanceTo(world.now + time) };
}

const CHALLENGE = "Challenge.acme.cert-manager.io/support-docs/docs-2-1804-3319";

const INCIDENTS = [
  "App.apps.example.com/shop-catalog/catalog",
  CHALLENGE,
  "Deployment/data-search/search",
  "GitRepository/shop-storefront/fleet",
  "HelmRelease/platform-data/postgres-operator",
  "Node/worker-3",
  "Tenant/support",
  "ValidatingWebhookConfiguration/tenant.operator.validation.kb.io",
];

test("the demo shows its incidents and no others, at every moment of a commit's rollout", () => {
  const { alarms, scene, wait } = startDemo();
  expect(fluxObjects(scene().cluster)).toHaveLength(60);
  expect(refId(alarms()[0]!.subject)).toBe("HelmRelease/platform-data/postgres-operator");
  expect(alarms()[0]!.blocked.map(refId)).toContain("Kustomization/shop-checkout/shop-checkout");
  for (let step = 0; step < 260; step++) {
    expect(
      alarms()
        .map(({ subject }) => refId(subject))
        .sort(),
      `after ${step} steps`,
    ).toEqual(INCIDENTS);
    wait(0.55 * SECOND);
  }
});

test("mending the failed Helm hook ends its incident, and opens none on its victims", () => {
  const { world, scene, alarms, wait } = startDemo();
  const tracker = new IncidentTracker();
  tracker.observe(scene(), world.now);
  const [reset] = alarms()[0]!.fix.flatMap(({ step }) => step ?? []);
  world.patch(reset!.ref, patchFor(reset!, String(world.now), {}));
  const updates = Array.from(
    { length: 30 },
    () => (wait(SECOND), tracker.observe(scene(), world.now)),
  ).flat();
  expect(updates.map(({ type, record }) => `${type} ${record.worst.code}`)).toEqual([
    "ended helm-hook-failed",
    "ended primary-held-at-gate",
  ]);
});

test("each finding's own plan mends it, except those that need a commit, a cloud right or a machine", () => {
  const { world, alarms, wait } = startDemo();
  for (const { fix } of alarms()) {
    for (const step of fix.flatMap(({ step }) => step ?? [])) {
      world.patch(step.ref, patchFor(step, String(world.now), {}));
      wait(10 * SECOND);
    }
  }
  wait(2 * MINUTE);
  expect(
    alarms()
      .map(({ subject }) => refId(subject))
      .sort(),
  ).toEqual([CHALLENGE, "Node/worker-3", "Tenant/support"]);
});

test("its history holds a day that can be rewound, and the present goes on from it", async () => {
  const runtime = new Runtime(demoSource(), DEFAULT_SETTINGS);
  const start = runtime.source.now();
  const history = new History(runtime, { location: IN_MEMORY, retention: 14 * DAY, maxSize: Infinity });
  const stop = new AbortController();
  onTestFinished(() => {
    stop.abort();
    return history.stopped();
  });
  runtime.start(stop.signal);
  history.start(stop.signal);
  const patiently = { timeout: 100 * SECOND };
  await vi.waitUntil(() => runtime.history.state === "recording", patiently);
  const past = history.past()!;
  const lastRecorded = async () => (await past.archive.spans()).at(-1)!.to;
  const handedOver = runtime.source.now();
  await vi.waitUntil(async () => (await lastRecorded()) > handedOver, patiently);

  const { records, gaps, actions } = await past.window(FULL_SCOPE, {
    from: start - DAY,
    to: await lastRecorded(),
  });
  expect(gaps.map(({ from, to }) => (to - from) / MINUTE)).toEqual([55]);
  const open = records.filter(({ resolvedAt }) => !resolvedAt);
  expect(open.map(({ latest }) => refId(latest.subject)).sort()).toEqual(INCIDENTS);
  expect(open.filter(({ openedAt }) => openedAt >= start)).toEqual([]);
  const healed = records.filter(({ resolvedAt }) => resolvedAt);
  expect(healed.map(({ worst, returns }) => [worst.code, worst.subject.name, returns])).toEqual([
    ["image-pull", "api", 0],
    ["build-failed", "payments-ledger", 0],
    ["crash-loop", "tenant-operator-webhook", 0],
    ["suspended", "shop-orders", 0],
    ["crash-loop", "checkout", 3],
    ["source-unreachable", "fleet", 0],
    ["helm-retries-spent", "ingress-nginx", 0],
  ]);
  expect(actions.at(-1)).toMatchObject({ actor: "oncall@example.com", ref: { name: "ingress-nginx" } });

  const { cluster } = (await past.runtimeAt(start - 20 * MINUTE)).contextFor();
  expect(cluster.coverage().filter(({ state }) => state === "syncing")).toEqual([]);
  const then = (await past.runtimeAt(start - 5 * HOUR)).contextFor();
  expect(then.now).toBe(start - 5 * HOUR);
  expect(triage(then).filter(({ severity }) => severity !== "info")).toMatchObject([
    { code: "build-failed", changes: [{ link: expect.stringContaining("/-/compare/") }, expect.anything()] },
  ]);
}, 120_000);
