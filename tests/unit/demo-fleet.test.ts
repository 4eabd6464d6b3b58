import { expect, onTestFinished, test, vi } from "vitest";
import { askedCluster, gatherFleetView } from "@/lib/api/answer";
import { MINUTE, SECOND } from "@/lib/base/time";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { patchFor } from "@/lib/flux/requests";
import { refId } from "@/lib/store/ref";
import { DEMO_CLUSTERS } from "@/server/demo/fleet/names";
import { demoFleetSource } from "@/server/demo/source";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import { answerView } from "@/server/operations/answer";

test("the demo fleet shows shared causes, a spoke's cause, what differs and where a commit is, and its fixes work", async () => {
  vi.useFakeTimers({ now: Date.parse("2027-03-01T12:00:00Z") });
  onTestFinished(() => void vi.useRealTimers());
  const sources = new Map(DEMO_CLUSTERS.map((name) => [name as string, demoFleetSource(name, Date.now())]));
  const clusters = [...sources].map(([name, source]) => {
    source.start(new AbortController().signal);
    const context = () => ({
      cluster: source.store.cluster(),
      now: source.now(),
      settings: DEFAULT_SETTINGS,
      recent: {},
      source: source.info,
    });
    const caller = { source, identity: OWN_ACCOUNT, readOnly: false, context };
    return askedCluster(name, (view, params = {}) => answerView(view, caller, params));
  });
  const alarms = async () =>
    (await gatherFleetView("fleet/findings", clusters, { severity: "critical,warning" })).findings;

  const rows = await alarms();
  expect(rows.map((row) => [refId(row.subject), row.clusters.join(), row.shared])).toEqual([
    ["HelmRelease/platform-data/postgres-operator", "prod-us", undefined],
    ["OCIRepository/platform-policy/policies", "staging,prod-eu", "host registry.example.com"],
    ["Node/worker-3", "staging", undefined],
    ["Deployment/edge/gateway", "prod-eu,prod-us", undefined],
    ["ValidatingWebhookConfiguration/tenant.operator.validation.kb.io", "prod-eu", undefined],
    ["HelmRelease/platform-network/cert-manager", "prod-eu,prod-us", "chart cert-manager 1.19.2"],
  ]);
  expect(rows[3]!.blocked).toMatchObject([{ name: "edge-us", cluster: "prod-eu" }]);
  expect(rows[0]!.fix.at(-1)!.command).toMatch(/ --context=prod-us$/);

  const advice = await gatherFleetView("fleet/findings", clusters, { advice: "only", namespace: "edge" });
  const ofHub = advice.findings.find(({ code }) => code === "prune-orphans")!;
  expect([ofHub.confidence, ofHub.fix[0]!.text]).toEqual(["likely", expect.stringMatching(/leave them/)]);

  const { items } = await gatherFleetView("fleet/versions", clusters, { differing: true });
  const app = (name: string) => items.find(({ id }) => id.endsWith(`/${name}`))!;
  expect(app("shop-storefront").variants[0]).toMatchObject({
    clusters: ["staging"],
    images: ["registry.example.com/storefront:1.9.0"],
  });
  expect(app("ingress-nginx").variants[0]).toMatchObject({
    clusters: ["staging"],
    chart: "ingress-nginx 4.14.0",
  });
  expect(app("shop-wishlist").absent).toEqual(["prod-eu", "prod-us"]);
  const revision = app("shop-orders").variants[0]!.revision!.split("@")[1];
  const spread = await gatherFleetView("fleet/commit", clusters, { revision });
  expect(spread.clusters.map(({ commit }) => commit!.layers.counts.behind)).toEqual([0, 0, 5]);

  for (const { step, cluster } of rows.flatMap(({ fix }) => fix)) {
    if (!step) continue;
    await sources.get(cluster!)!.gateway!(OWN_ACCOUNT).patch(
      step.ref,
      patchFor(step, String(Date.now()), {}),
    );
    vi.advanceTimersByTime(10 * SECOND);
  }
  vi.advanceTimersByTime(2 * MINUTE);
  expect((await alarms()).map(({ subject }) => refId(subject))).toEqual([
    "Node/worker-3",
    "Deployment/edge/gateway",
  ]);
});
