import { expect, test } from "vitest";
import { OPERATIONS } from "@/lib/api/registry";
import { Forbidden, SluiceError } from "@/lib/base/errors";
import { Ancestry } from "@/server/cli/commands/wait/ancestry";
import { follow } from "@/server/cli/commands/wait/follow";
import type { ClusterReader } from "@/server/cli/fleet";
import { artifact, buildFailed, gitRepository, kustomization, NEW, OLD } from "@/tests/support/manifests";
import { repository } from "@/tests/support/repository";
import { sceneOf } from "@/tests/support/scene";

function at(revision: string, { url = "https://git.example.com/fleet", status = {}, spec = {} } = {}) {
  return [
    gitRepository("a/repo", { spec: { url, ...spec }, status: { artifact: artifact(revision) } }),
    kustomization("a/apps", {
      status: { lastAppliedRevision: revision, lastAttemptedRevision: revision, ...status },
    }),
  ];
}

/** Each question gets the next of these states, and the last one stays. */
function cluster(name: string, ...states: (object[] | Error)[]) {
  async function ask(_view: string, params: object) {
    const state = states.length > 1 ? states.shift()! : states[0]!;
    if (state instanceof Error) throw state;
    return OPERATIONS["layers/rollout"].answer({ ...sceneOf(state), source: { mode: "live", name } }, params);
  }
  return { name, ask } as ClusterReader;
}

async function wait(revision: string, clusters: ClusterReader[], { folder = "/", timeout = 30_000 } = {}) {
  const ancestry = await Ancestry.of(revision, folder, false);
  const { outcome, looks } = await follow(clusters, {
    ancestry,
    deadline: Date.now() + timeout,
    firstContactBy: 0,
    poll: 1,
    onLook() {},
  });
  return [outcome, ...looks.map(({ state }) => state)].join(" ");
}

const away = new SluiceError(502, "unreachable", "It cannot be reached.");

test("outlasts an outage, and does not trust one look", async () => {
  const broken = at(NEW, { status: buildFailed() });
  expect(await wait(NEW, [cluster("one", at(OLD), away, away, at(NEW))])).toBe("live live");
  expect(await wait(NEW, [cluster("one", at(NEW), at(NEW), broken)])).toBe("blocked blocked");
});

test("tells a revision that never comes from a cluster that cannot be read", async () => {
  expect(await wait(NEW, [cluster("one", at(OLD))], { timeout: 0 })).toBe("timed-out not-found");
  expect(await wait(NEW, [cluster("one", away)])).toBe("unreadable away");
  expect(await wait(NEW, [cluster("one", new Forbidden("No."))])).toBe("unreadable unreadable");
});

test("a fleet waits for every cluster that reads the branch, and for one that is away", async () => {
  const beside = (other: object[] | Error) =>
    wait(NEW, [cluster("one", at(NEW)), cluster("two", other)], { timeout: 0 });
  expect(await beside(at(OLD, { url: "https://git.example.com/other" }))).toBe("live live not-found");
  expect(await beside(at(OLD))).toBe("timed-out live waiting");
  expect(await beside(away)).toBe("unreadable live away");
});

test("in a checkout, a later commit counts and an earlier or unrelated one does not", async () => {
  const { folder, git, commit } = repository();
  const [before, wanted, later] = ["before", "wanted", "later"].map(commit);
  git("tag", "v1", wanted!);
  git("checkout", "--quiet", "--detach", before!);
  const aside = commit("aside");
  const holding = (hash: string, revision = wanted!.slice(0, 8), spec = {}) =>
    wait(revision, [cluster("one", at(`main@sha1:${hash}`, { spec }))], { folder, timeout: 0 });
  expect(await holding(later!)).toBe("live live");
  expect(await holding(later!, "v1")).toBe("live live");
  expect(await holding(aside, "HEAD")).toBe("live live");
  expect(await holding(before!)).toBe("timed-out waiting");
  expect(await holding(aside)).toBe("timed-out waiting");
  // Only the remote's address ties this source to the checkout.
  expect(await holding("f".repeat(40), "main", { suspend: true })).toBe("blocked blocked");
});
