import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { groupBy } from "@/lib/base/collections";
import { Cluster } from "@/lib/store/cluster";
import { derived } from "@/lib/store/derived";
import { entryIn } from "@/lib/store/filed";
import { derivedEach } from "@/lib/store/each";
import { index, indexBy, type Lookup } from "@/lib/store/indexes";
import { attempt } from "@/lib/store/interrupt";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { restrict } from "@/lib/store/restrict";
import { mapInSteps, stepwise } from "@/lib/store/steps";
import { Store } from "@/lib/store/store";
import type { KindStatus } from "@/lib/store/coverage";

const pod = (namespace: string, name: string) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { namespace, name },
});
const service = (name: string) => ({ ...pod("a", name), kind: "Service" });

function following<Value>(read: (cluster: Cluster) => Value) {
  const store = new Store();
  store.put(pod("a", "one"));
  const derive = vi.fn(read);
  const answer = derived((cluster: Cluster) => derive(cluster));
  return { store, derive, answer, latest: () => answer(store.cluster()) };
}

test("work is done again only for a change in the kind and namespace that it read", () => {
  const { store, derive, latest } = following((cluster) => cluster.listIn(KINDS.Pod, "a").length);
  expect(latest()).toBe(1);
  store.put(pod("b", "two"));
  store.put(service("three"));
  expect(latest()).toBe(1);
  expect(derive).toHaveBeenCalledTimes(1);
  store.put(pod("a", "four"));
  expect(latest()).toBe(2);
});

test("having found nothing counts as a reading, and so does a kind's state", () => {
  const { store, latest } = following((cluster) =>
    cluster.presenceOf({ kind: "Service", namespace: "a", name: "web" }),
  );
  expect(latest()).toBe("unknown");
  store.setStatus(KINDS.Service, { state: "syncing" });
  expect(latest()).toBe("unknown");
  store.setStatus(KINDS.Service, { state: "synced" });
  expect(latest()).toBe("absent");
  store.put(service("web"));
  expect(latest()).toBe("present");
});

test("a result for the whole cluster is shared, and an equal list from it is no change", () => {
  const listed = vi.fn((cluster: Cluster) =>
    cluster.list(KINDS.Pod).filter(({ metadata }) => metadata.name === "one"),
  );
  const ones = derived(listed);
  const { store, derive, latest } = following((cluster) => ones(cluster).length);
  ones(store.cluster());
  expect(latest()).toBe(1);
  expect(listed).toHaveBeenCalledTimes(1);
  store.put(pod("b", "two"));
  expect(latest()).toBe(1);
  expect(derive).toHaveBeenCalledTimes(1);
  store.put(pod("b", "one"));
  expect(latest()).toBe(2);
});

test("a result follows the object that it read, not its namespace", () => {
  const { store, derive, latest } = following((cluster) => cluster.get(KINDS.Pod, "a", "one")?.spec);
  latest();
  store.put(pod("a", "neighbour"));
  latest();
  expect(derive).toHaveBeenCalledTimes(1);
  store.put({ ...pod("a", "one"), spec: "new" });
  expect(latest()).toBe("new");
});

test("two clusters in one process do not disturb each other's results", () => {
  const { derive, answer, latest } = following((cluster) => cluster.list(KINDS.Pod).length);
  const other = new Store();
  expect([latest(), answer(other.cluster()), latest(), answer(other.cluster())]).toEqual([1, 0, 1, 0]);
  expect(derive).toHaveBeenCalledTimes(2);
});

test("the clock counts only for a result that read it", () => {
  const cluster = new Store().cluster();
  type Moment = { cluster: Cluster; now: number };
  const timeless = derived((scene: Moment) => ({ pods: scene.cluster.list(KINDS.Pod) }));
  const timed = derived(({ now }: Moment) => now);
  expect(timeless({ cluster, now: 1 })).toBe(timeless({ cluster, now: 2 }));
  expect([timed({ cluster, now: 1 }), timed({ cluster, now: 2 })]).toEqual([1, 2]);
});

test("an index reads only what was written, among thousands in one namespace", () => {
  const store = new Store();
  for (let at = 0; at < 5000; at++) store.put(pod("a", `pod-${at}`));
  const pick = vi.fn(({ metadata }: KubeObject) => [metadata.name]);
  const names = index([KINDS.Pod], pick);
  const before = names.all(store.cluster());
  pick.mockClear();
  store.put({ ...pod("a", "pod-77"), status: "changed" });
  expect(names.all(store.cluster())).toBe(before);
  expect(pick).toHaveBeenCalledTimes(1);
});

test("after any writes, and for any earlier or imagined version, an index holds what a scan finds", () => {
  const pick = ({ metadata: { name }, spec }: KubeObject, others: Lookup) =>
    spec === 0 ? [] : [{ name, key: `${others.get(KINDS.Service, "a", `s${spec}`)?.spec}` }];
  const byService = index([KINDS.Pod], pick, ({ key }) => [key]);
  const write = fc.tuple(
    fc.constantFrom("Pod", "Service"),
    fc.nat(90),
    fc.nat(3),
    fc.constantFrom("put", "put", "remove"),
  );
  const objectOf = (kind: string, at: number, spec: number) =>
    kind === "Pod" ? { ...pod(at % 7 ? "a" : "b", `p${at}`), spec } : { ...service(`s${at % 4}`), spec };
  const property = fc.property(
    fc.array(fc.array(write, { size: "large" })),
    fc.array(fc.nat()),
    (batches, revisits) => {
      const store = new Store();
      const versions = [store.cluster()];
      for (const batch of batches) {
        const changes = batch.map(([kind, at, spec, act]) => ({ act, object: objectOf(kind, at, spec) }));
        for (const { act, object } of changes.slice(0, 1))
          versions.push(store.cluster().with({ [act]: [object] }));
        for (const { act, object } of changes) store[act](object);
        versions.push(store.cluster());
      }
      for (const cluster of [...versions, ...revisits.map((at) => versions[at % versions.length]!)]) {
        const scanned = groupBy(
          cluster.list(KINDS.Pod).flatMap((one) => pick(one, cluster)),
          ({ key }) => key,
        );
        for (const key of ["undefined", "0", "1", "2", "3"])
          expect(byService.at(cluster, key)).toEqual(scanned.get(key) ?? []);
        expect(byService.sharedKeys(cluster)).toEqual(
          [...scanned].flatMap(([key, { length }]) => (length > 1 ? key : [])).sort(),
        );
      }
    },
  );
  fc.assert(property, { numRuns: 40 });
});

test("`with` gives another cluster, and leaves this one as it is", () => {
  const cluster = following(() => 0).store.cluster();
  const changed = cluster.with({ put: [service("web")], remove: [pod("a", "one")] });
  expect([changed.list(KINDS.Pod), changed.list(KINDS.Service)]).toEqual([[], [service("web")]]);
  expect([cluster.list(KINDS.Pod), cluster.list(KINDS.Service)]).toEqual([[pod("a", "one")], []]);
});

test("a scope that was read directly is never taken for another", () => {
  const { store, answer } = following((cluster) => cluster.scope.list(KINDS.Pod) === "all");
  const nothing = { key: "none", list: () => new Set<string>(), patch: () => new Set<string>() };
  expect(answer(store.cluster())).toBe(true);
  expect(answer(restrict(store.cluster(), nothing))).toBe(false);
});

test("a result that came of a caught failure is not kept", () => {
  const fragile = derived((cluster: Cluster) => cluster.list(KINDS.Service)[0]!.metadata.name);
  const { store, latest } = following((cluster) => {
    try {
      return fragile(cluster);
    } catch {
      return "broke";
    }
  });
  expect(latest()).toBe("broke");
  store.put(service("web"));
  expect(latest()).toBe("web");
  store.remove(service("web"));
  expect(latest()).toBe("broke");
});

test("a reading after the work has returned is refused, since it could not be noted", () => {
  const { latest } = following((cluster) => () => cluster.list(KINDS.Pod));
  expect(latest()).toThrow("after it had returned");
});

test("a call that leaves out an optional argument does not answer for one that gives it", () => {
  const nameOf = derived(({ metadata }: KubeObject, suffix?: string) => metadata.name + (suffix ?? ""));
  const one = pod("a", "one");
  expect([nameOf(one), nameOf(one, "!"), nameOf(one)]).toEqual(["one", "one!", "one"]);
});

test("the place of each argument counts", () => {
  const namesOf = derived(
    (_: object, left?: KubeObject, right?: KubeObject) => `${left?.kind} ${right?.kind}`,
  );
  const one = pod("a", "one");
  expect([namesOf(one, one, undefined), namesOf(one, undefined, one)]).toEqual([
    "Pod undefined",
    "undefined Pod",
  ]);
});

test("an index sees an item trade an undefined field for another", () => {
  const store = new Store();
  const marks = index([KINDS.Pod], ({ metadata }): object[] => [
    metadata.uid ? { before: undefined } : { after: 1 },
  ]);
  store.put(pod("a", "one"));
  expect(marks.all(store.cluster())).toEqual([{ after: 1 }]);
  store.put({ ...pod("a", "one"), metadata: { namespace: "a", name: "one", uid: "1" } });
  expect(marks.all(store.cluster())).toStrictEqual([{ before: undefined }]);
});

function namedServices() {
  const store = new Store();
  for (const name of ["one", "two", "three"]) store.put(pod("a", name));
  const derive = vi.fn((cluster: Cluster, { metadata: { name } }: KubeObject) => [
    `${name} ${cluster.get(KINDS.Service, "a", name)?.spec}`,
  ]);
  return { store, derive, all: derivedEach((cluster: Cluster) => cluster.list(KINDS.Pod), derive) };
}

test("of a list, only the item whose reading changed is worked out again", () => {
  const { store, derive, all } = namedServices();
  store.put(service("other"));
  const before = store.cluster();
  all(before);
  store.put({ ...service("two"), spec: "new" });
  expect(all(store.cluster())).toEqual(["one undefined", "three undefined", "two new"]);
  expect(derive).toHaveBeenCalledTimes(4);
  expect(all(before)).toContain("two undefined");
});

test("work that is broken off keeps what it finished, and nothing that a `catch` made of the break", () => {
  const { store, derive, all } = namedServices();
  const careless = derived((cluster: Cluster) => {
    try {
      return all(cluster).length;
    } catch {
      return -1;
    }
  });
  const once = () =>
    attempt(
      () => careless(store.cluster()),
      () => true,
    );
  expect([once(), once(), once(), once(), once()]).toEqual([...Array(4).fill(undefined), { value: 3 }]);
  expect(derive).toHaveBeenCalledTimes(3);
});

test("whoever looked at one entry of a map is not disturbed by another", () => {
  const byName = entryIn(
    derived((cluster: Cluster) => new Map(cluster.list(KINDS.Pod).map((one) => [one.metadata.name, one]))),
  );
  const { store, derive, latest } = following((cluster) => byName(cluster, "one")?.spec);
  latest();
  store.put(pod("a", "two"));
  latest();
  expect(derive).toHaveBeenCalledTimes(1);
  store.put({ ...pod("a", "one"), spec: "new" });
  expect(latest()).toBe("new");
});

test("a list's values are those of a scan, in any order of versions and however often it is broken off", () => {
  type Moment = { cluster: Cluster; now: number };
  const servicesBy = indexBy([KINDS.Service], ({ spec }) => `${spec}`);
  const namesFor = ({ at }: typeof servicesBy, cluster: Cluster, { spec }: KubeObject) =>
    at(cluster, `${spec}`).map(({ metadata }) => metadata.name);
  const nested = derived((cluster: Cluster, one: KubeObject) => namesFor(servicesBy, cluster, one));
  const total = derived((cluster: Cluster) => cluster.count(KINDS.Service));
  // Each kind of reading, by the Pod's spec.
  const read = (scene: Moment, one: KubeObject) => [
    [
      () => scene.cluster.get(KINDS.Service, "a", "s1")?.spec,
      () => namesFor(servicesBy, scene.cluster, one),
      () => nested(scene.cluster, one),
      () => total(scene.cluster),
      () => scene.now,
      () => scene.cluster.listIn(KINDS.Service, "a").length,
    ][one.spec as number]!(),
  ];
  const all = derivedEach(({ cluster }: Moment) => cluster.list(KINDS.Pod), read);
  const write = fc.tuple(fc.boolean(), fc.nat(9), fc.nat(5), fc.constantFrom("put", "put", "remove"));
  const visit = fc.tuple(fc.nat(), fc.nat(1), fc.nat(3));
  const property = fc.property(
    fc.array(fc.array(write), { minLength: 1 }),
    fc.array(visit, { size: "large" }),
    (batches, visits) => {
      const store = new Store();
      const scenes = batches.map((batch) => {
        for (const [isPod, at, spec, act] of batch)
          store[act]({ ...(isPod ? pod("a", `p${at}`) : service(`s${at % 4}`)), spec });
        // A fresh cluster brings a journal and indexes of its own, so it is not made anew for each of the many visits.
        const fresh = new Cluster(store.cluster().tables);
        return [0, 1].map((now) => ({
          scene: { cluster: store.cluster(), now },
          scanned: fresh.list(KINDS.Pod).flatMap((one) => read({ cluster: fresh, now }, one)),
        }));
      });
      for (const [version, now, breaks] of visits) {
        const { scene, scanned } = scenes[version % scenes.length]![now]!;
        const done = attempt(
          () => all(scene),
          () => breaks === 0,
        );
        if (done) deepStrictEqual(done.value, scanned);
      }
    },
  );
  fc.assert(property, { numRuns: 300 });
});

test("work in steps goes on where it was broken off, and begins anew after a failure", () => {
  const visit = vi.fn((item: number) => item * 2);
  const doubled = stepwise(function* (items: number[], limit: number) {
    const all = yield* mapInSteps(items, visit);
    if (all.length > limit) throw new Error("too many");
    return all;
  });
  const items = Array.from({ length: 300 }, (_, at) => at);
  const once = (limit: number) =>
    attempt(
      () => doubled(items, limit),
      () => true,
    )?.value;
  expect([once(300), once(300), once(300)?.[299]]).toEqual([undefined, undefined, 598]);
  expect(visit).toHaveBeenCalledTimes(300);
  expect(() => doubled(items, 1)).toThrow("too many");
  expect(() => doubled(items, 1)).toThrow("too many");
});

test("a kind that goes stale wakes those who asked for its status, and one that is no longer whole wakes all", () => {
  const store = new Store();
  store.put(pod("a", "one"));
  store.setStatus(KINDS.Pod, { state: "synced" });
  const each = <Value>(read: (cluster: Cluster) => Value) =>
    derivedEach(
      (cluster: Cluster) => cluster.list(KINDS.Pod),
      (cluster) => [read(cluster)],
    );
  const readWhole = vi.fn((cluster: Cluster) => cluster.isComplete(KINDS.Pod, "a"));
  const answers = [each((cluster) => cluster.statusOf(KINDS.Pod).state), each(readWhole)];
  const after = (status: KindStatus) => {
    store.setStatus(KINDS.Pod, status);
    return [...answers.flatMap((answer) => [...answer(store.cluster())]), readWhole.mock.calls.length];
  };
  expect(after({ state: "synced" })).toEqual(["synced", true, 1]);
  expect(after({ state: "stale", reason: "It is away." })).toEqual(["stale", true, 1]);
  expect(after({ state: "stale", partial: true })).toEqual(["stale", false, 2]);
  expect(after({ state: "synced" })).toEqual(["synced", true, 3]);
  expect(after({ state: "synced", watchedIn: ["b"] })).toEqual(["synced", false, 4]);
});
