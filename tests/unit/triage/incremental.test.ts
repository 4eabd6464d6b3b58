// A running Sluice reuses most of its last answer. That must never show.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { OPERATIONS } from "@/lib/api/registry";
import { layersTally } from "@/lib/api/tally";
import type { ViewContext } from "@/lib/api/view";
import { MINUTE } from "@/lib/base/time";
import { compareText } from "@/lib/base/words";
import { exposureOf } from "@/lib/flux/impact/exposure";
import { isFlux } from "@/lib/flux/kinds";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { readSnapshot } from "@/lib/snapshot/read";
import type { Cluster } from "@/lib/store/cluster";
import type { CoverageState } from "@/lib/store/coverage";
import { attempt } from "@/lib/store/interrupt";
import { kindOf, KNOWN_KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { restrict } from "@/lib/store/restrict";
import { FULL_SCOPE, type Scope } from "@/lib/store/scope";
import { Store } from "@/lib/store/store";
import { triage } from "@/lib/triage/triage";
import { casesIn } from "./cases";

const objectsOf = (cluster: Cluster) => cluster.kinds().flatMap((kind) => cluster.list(kind));

const SURROUNDINGS = {
  settings: DEFAULT_SETTINGS,
  recent: {},
  source: { mode: "live", name: "test" },
} as const;

const contextOf = (cluster: Cluster, now: number): ViewContext => ({ cluster, now, ...SURROUNDINGS });

function answersFor(cluster: Cluster, now: number, context = contextOf(cluster, now)) {
  const { nodes, statuses } = OPERATIONS["layers/graph"].answer(context, {});
  return {
    findings: triage(context),
    exposure: exposureOf(cluster),
    nodes,
    statuses: statuses.toSorted((left, right) => compareText(left.id, right.id)),
    tally: layersTally(context),
  };
}

/** Broken off at every so many new results, as a busy server does, until it is done or has had its attempts. */
function answersInParts(cluster: Cluster, now: number, every: number, attempts = 5000) {
  const context = contextOf(cluster, now);
  let [results, done] = [0, undefined as { value: unknown } | undefined];
  for (let made = 0; !done && made < attempts; made++)
    done = attempt(
      () => answersFor(cluster, now, context),
      () => ++results % every === 0,
    );
  return done?.value;
}

/** The same cluster, with nothing that a cache could know again. */
function copyOf(cluster: Cluster, scope: Scope) {
  const store = new Store();
  for (const kind of cluster.kinds()) store.setStatus(kind, cluster.statusOf(kind));
  for (const object of objectsOf(cluster)) store.put(structuredClone(object));
  return restrict(store.cluster(), { ...scope, key: `copy of ${scope.key}` });
}

const step = fc.record({
  act: fc.constantFrom("toggle", "toggle", "swap-status", "swap-status", "suspend", "state", "state", "wait"),
  kind: fc.nat(),
  object: fc.nat(),
  other: fc.nat(),
});
const STATES: CoverageState[] = ["synced", "stale", "syncing", "forbidden", "not-installed"];
const pick = <Item>(items: readonly Item[], index: number) => items[index % items.length]!;

test.each([...casesIn("cases/triage"), ...casesIn("recorded/triage")])(
  "after any changes to $name, the answers are those of a fresh start",
  ({ name, snapshot, expected }) => {
    const first = readSnapshot([{ name, text: readFileSync(snapshot, "utf8") }]).store.cluster();
    const byKind = first
      .kinds()
      .map((kind) => first.list(kind))
      .filter(({ length }) => length > 0);
    // Flux's kinds are picked as often as all the others together.
    const fluxKinds = byKind.filter(([one]) => one!.apiVersion.includes("fluxcd"));
    const namespaces = [...new Set(objectsOf(first).flatMap(({ metadata }) => metadata.namespace ?? []))];

    const property = fc.property(
      fc.array(step, { minLength: 6, maxLength: 6 }),
      fc.subarray(namespaces),
      (steps, visible) => {
        const grant = new Set(visible);
        const scopes = [FULL_SCOPE, { key: "some", list: () => grant, patch: () => grant }];
        const store = new Store();
        for (const kind of first.kinds()) store.setStatus(kind, first.statusOf(kind));
        for (const object of objectsOf(first)) store.put(object);
        let now = Date.parse(expected.now);
        let views = scopes.map((scope) => restrict(store.cluster(), scope));
        answersFor(views[0]!, now);
        // This one is left half done when the first change comes.
        answersInParts(views[1]!, now, 1 + (steps[0]!.object % 60), 1);

        for (const { act, ...at } of steps) {
          const alike = pick(at.kind % 2 && fluxKinds.length > 0 ? fluxKinds : byKind, at.kind >> 1);
          const object: KubeObject = pick(alike, at.object);
          const isHeld = store.peek(kindOf(object), object.metadata.namespace, object.metadata.name);
          if (act === "wait") now += pick([1, 6, 30], at.other) * MINUTE;
          else if (act === "state") store.setStatus(kindOf(object), { state: pick(STATES, at.other) });
          else if (act === "swap-status") store.put({ ...object, status: pick(alike, at.other).status });
          else if (act === "suspend") store.put({ ...object, spec: { ...object.spec!, suspend: true } });
          else if (isHeld) store.remove(object);
          else store.put(object);

          views = scopes.map((scope, index) => restrict(store.cluster(), scope, views[index]));
          for (const view of views)
            expect(answersInParts(view, now, 1 + (at.other % 40))).toEqual(
              answersFor(copyOf(store.cluster(), view.scope), now),
            );
        }
      },
    );
    fc.assert(property, {
      numRuns: 2,
      endOnFailure: true,
      seed: fc.readConfigureGlobal().seed! + name.length,
    });
  },
);

test.each(casesIn("cases/triage"))(
  "with only Flux's kinds read, no alarm of $name is called established",
  ({ name, snapshot, expected }) => {
    const whole = readSnapshot([{ name, text: readFileSync(snapshot, "utf8") }]).store;
    for (const kind of KNOWN_KINDS.filter((one) => !isFlux(one))) {
      whole.replace(kind, []);
      whole.setStatus(kind, { state: "syncing" });
    }
    const findings = triage({ cluster: whole.cluster(), now: Date.parse(expected.now), ...SURROUNDINGS });
    expect(findings.map(({ code }) => code)).not.toContain("controllers-unknown");
    for (const { confidence, fix } of findings.filter(({ severity }) => severity !== "info")) {
      expect(confidence).not.toBe("established");
      expect(fix[0]!.text).toMatch(/^Sluice is still reading .* Wait for that before you act\.$/);
    }
  },
);
