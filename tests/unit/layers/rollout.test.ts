import { describe, expect, test } from "vitest";
import { OPERATIONS } from "@/lib/api/registry";
import {
  artifact,
  buildFailed,
  condition,
  gitRepository,
  helmChart,
  helmHistory,
  helmRelease,
  helmRepository,
  kustomization,
  NEW,
  OLD,
  ownedBy,
  readyStatus,
  RETRIES_SPENT,
} from "@/tests/support/manifests";
import { sceneOf, type SceneOptions } from "@/tests/support/scene";
import { viewerOf } from "@/tests/unit/actions/scopes";
import { after, applying, object } from "./builders";

const FETCHED = "2026-03-01T11:00:00Z";
const at = (seconds: number) => new Date(Date.parse(FETCHED) + seconds * 1000).toISOString();
const LATER = `main@sha1:${"c".repeat(40)}`;
const url = "https://git.example.com/fleet";

const holds = (revision: string, seconds = 0) => ({
  artifact: { ...artifact(revision), lastUpdateTime: at(seconds) },
});
const repo = (place = "a/repo", status: object = holds(NEW), spec = {}, parent?: string) =>
  gitRepository(place, { spec: { url, ...spec }, status, parent });
const applied = (revision = NEW) => ({ lastAppliedRevision: revision, lastAttemptedRevision: revision });
const done = (place: string, parts = {}) => kustomization(place, { status: applied(), ...parts });
const failedAt = (seconds: number, reason: string, message: string) => ({
  conditions: [{ ...condition("Ready", "False", reason, message), lastTransitionTime: at(seconds) }],
});
const brokenByIt = { ...failedAt(1, "BuildFailed", "kustomize build failed"), lastAttemptedRevision: NEW };
const charts = [helmRepository("a/charts"), helmChart("a/a-web")];
const release = (parts = {}) => helmRelease("a/web", { parent: "a/apps", ...parts });

function rollout(objects: object[], params = {}, options: SceneOptions = {}) {
  const reply = OPERATIONS["layers/rollout"].answer(sceneOf(objects, { now: at(20), ...options }), {
    revision: "bbbbbbb",
    ...params,
  });
  const open = reply.objects.items
    .filter(({ state }) => state !== "live")
    .map(({ ref, state }) => `${ref.name} ${state}`);
  return { ...reply, open, causes: reply.findings.map(({ code, subject }) => `${code} ${subject.name}`) };
}

test("is live once all that reads it is, whatever else is broken", () => {
  const other = [
    gitRepository("b/repo", { status: holds(LATER) }),
    kustomization("b/other", { status: { ...buildFailed(), ...applied(LATER) } }),
  ];
  expect(rollout([repo(), done("a/apps"), release(), ...charts, ...other])).toMatchObject({
    state: "live",
    counts: { live: 3 },
  });
});

test("a routine pass of a layer that has it holds nothing up", () => {
  const status = { ...applied(), ...readyStatus("Unknown", "Progressing", "Reconciliation in progress") };
  expect(rollout([repo(), kustomization("a/apps", { status })]).state).toBe("live");
});

describe("a release under a layer without wait", () => {
  const under = (...objects: object[]) => rollout([repo(), done("a/apps"), ...objects]);

  test("is on its way while its status is of the old generation, green or red", () => {
    for (const status of [{}, RETRIES_SPENT])
      expect(under(release({ metadata: { generation: 2 }, status }), ...charts).open).toEqual([
        "web waiting",
      ]);
  });

  test("is not blocked by an old failure whose condition names no generation", () => {
    const conditions = [{ type: "Ready", status: "False", reason: "UpgradeFailed", message: "It is odd." }];
    const under2 = (observedGeneration: number) =>
      under(release({ metadata: { generation: 2 }, status: { conditions, observedGeneration } }), ...charts);
    expect(under2(1).open).toEqual(["web waiting"]);
    expect(under2(2).open).not.toEqual(["web waiting"]);
  });

  test("is on its way while it runs the old chart", () => {
    const chart = helmChart("a/a-web", { status: { artifact: artifact("2.0.0") } });
    expect(under(release(), helmRepository("a/charts"), chart).open).toEqual(["web waiting"]);
  });

  test("blocks once it has given up, but not before its layer has applied the commit", () => {
    const spent = [release({ status: RETRIES_SPENT }), ...charts];
    expect(under(...spent)).toMatchObject({ state: "blocked", causes: ["helm-retries-spent web"] });
    expect(rollout([repo(), kustomization("a/apps"), ...spent]).open).toEqual([
      "web waiting",
      "apps waiting",
    ]);
  });

  test("blocks when it is suspended only if its spec has changed besides", () => {
    const suspended = (generation: number) =>
      release({
        spec: { suspend: true },
        metadata: { generation },
        status: { observedGeneration: generation, lastAttemptedGeneration: 1 },
      });
    expect(under(suspended(2), ...charts).state).toBe("live");
    expect(under(suspended(3), ...charts)).toMatchObject({ state: "blocked", causes: ["suspended web"] });
  });
});

test("a release whose chart is in the same repository must run the chart of that commit", () => {
  const sourceRef = { kind: "GitRepository", name: "repo" };
  const state = (builtFrom: string, version: string, running: string) =>
    rollout([
      repo(),
      helmChart("a/a-web", {
        spec: { sourceRef },
        status: { artifact: artifact(version), observedSourceArtifactRevision: builtFrom },
      }),
      helmRelease("a/web", {
        spec: { chart: { spec: { chart: "./web", sourceRef } } },
        status: { lastAttemptedRevision: running, history: [helmHistory(1, running)] },
      }),
    ]).state;
  const [old, fresh] = ["1.0.0+aaaaaaaaaaaa", "1.0.0+bbbbbbbbbbbb"];
  expect([state(OLD, old, old), state(NEW, fresh, old), state(NEW, fresh, fresh)]).toEqual([
    "waiting",
    "waiting",
    "live",
  ]);
});

test("a workload that no health check covers must be ready", () => {
  const web = (readyReplicas: number) =>
    object(
      "apps/v1",
      "Deployment/a/web",
      { labels: ownedBy("a/apps") },
      {
        spec: { replicas: 1 },
        status: {
          replicas: 1,
          updatedReplicas: 1,
          readyReplicas,
          availableReplicas: readyReplicas,
          conditions: [condition("Available", "True", "")],
        },
      },
    );
  const open = (ready: number) =>
    rollout([repo(), applying("a/apps", [web(ready)], { status: applied() }), web(ready)]).open;
  expect([open(0), open(1)]).toEqual([["web waiting"], []]);
});

test("a child of another repository counts only if the commit made or changed it", () => {
  const child = (creationTimestamp: string) => [
    gitRepository("b/repo", { metadata: { creationTimestamp }, status: holds(LATER) }),
    kustomization("b/team", {
      parent: "a/apps",
      metadata: { creationTimestamp },
      status: { ...buildFailed(), lastAttemptedRevision: LATER },
    }),
  ];
  expect(rollout([repo(), done("a/apps"), ...child(at(2))]).causes).toEqual(["build-failed team"]);
  expect(rollout([repo(), done("a/apps"), ...child(at(-7200))]).state).toBe("live");
});

test("a layer behind an ArtifactGenerator waits until that has read any of its sources", () => {
  const state = (generatedAt: number) => {
    const sources = ["other", "repo"].map((name) => ({ alias: name, kind: "GitRepository", name }));
    const status = {
      conditions: [{ ...condition("Ready", "True", "Succeeded"), lastTransitionTime: at(generatedAt) }],
    };
    const digest = `latest@sha256:${"d".repeat(64)}`;
    return rollout([
      repo(),
      gitRepository("a/other"),
      object(
        "source.extensions.fluxcd.io/v1beta1",
        "ArtifactGenerator/a/join",
        {},
        { spec: { sources }, status },
      ),
      object(
        "source.toolkit.fluxcd.io/v1",
        "ExternalArtifact/a/web",
        {},
        { spec: { sourceRef: { kind: "ArtifactGenerator", name: "join" } }, status: holds(digest) },
      ),
      kustomization("a/web", {
        spec: { sourceRef: { kind: "ExternalArtifact", name: "web" } },
        status: applied(digest),
      }),
    ]).state;
  };
  expect([state(-60), state(1)]).toEqual(["waiting", "live"]);
});

test("a commit that ends a cycle wakes nothing, so it is blocked unless an interval ends in time", () => {
  const inCycle = (name: string, other: string) =>
    kustomization(`a/${name}`, {
      parent: "a/root",
      spec: after(other),
      status: failedAt(-120, "DependencyNotReady", `dependency 'a/${other}' is not ready`),
    });
  const conditions = [{ ...condition("Ready", "True", "Succeeded"), lastTransitionTime: at(-120) }];
  const root = kustomization("a/root", { spec: { interval: "10m" }, status: { conditions } });
  const within = (seconds: number) =>
    rollout([repo(), root, inCycle("db", "web"), inCycle("web", "db")], { within: seconds });
  expect([within(60).state, within(600).state]).toEqual(["blocked", "waiting"]);
  expect(within(60).findings.map(({ code }) => code)).toEqual(["dependency-cycle"]);
  expect(within(600).objects.items.find(({ ref }) => ref.name === "root")?.why).toContain("Reconcile it");
});

describe("a failure", () => {
  const waits = readyStatus("False", "DependencyNotReady", "dependency 'a/infra' is not ready");
  const behindInfra = (status: object) =>
    rollout([
      repo(),
      kustomization("a/infra", { status }),
      kustomization("a/apps", { spec: after("infra"), status: waits }),
    ]);

  test("of this revision blocks the layer and what depends on it", () => {
    expect(behindInfra(brokenByIt)).toMatchObject({
      open: ["apps blocked", "infra blocked"],
      causes: ["build-failed infra"],
    });
  });

  test("of the revision before blocks neither", () => {
    expect(behindInfra(buildFailed()).open).toEqual(["apps waiting", "infra waiting"]);
  });

  test("to find the path blocks, unless the parent has yet to bring the new one", () => {
    const child = kustomization("a/web", {
      parent: "a/root",
      status: failedAt(
        1,
        "ArtifactFailed",
        "kustomization path not found: stat /tmp/x/web: no such file or directory",
      ),
    });
    expect(rollout([repo(), done("a/root"), child]).causes).toEqual(["path-not-found web"]);
    expect(rollout([repo(), kustomization("a/root"), child]).state).toBe("waiting");
  });

  test("that may pass is waited out while it is young and a retry comes in time", () => {
    const message =
      'Ingress/a/web dry-run failed (InternalError): Internal error occurred: failed calling webhook "check.example.com": connection refused';
    const status = { ...failedAt(1, "ReconciliationFailed", message), lastAttemptedRevision: NEW };
    const state = (retryInterval: string, seconds: number) =>
      rollout(
        [repo(), kustomization("a/apps", { spec: { retryInterval }, status })],
        {},
        { now: at(seconds) },
      ).state;
    expect([state("2m", 90), state("1h", 90), state("2m", 400)]).toEqual(["waiting", "blocked", "blocked"]);
  });
});

describe("a source that lacks it", () => {
  const old = holds(OLD, -3600);
  const git = { addresses: "git.example.com/fleet", branches: "main" };

  test("is waited for only if it follows a branch that has the commit", () => {
    const objects = [repo("a/repo", old), kustomization("a/apps")];
    expect(rollout(objects).state).toBe("not-found");
    expect(rollout(objects, { ...git, branches: "feature" }).state).toBe("not-found");
    expect(rollout(objects, git).open).toEqual(["repo waiting", "apps waiting"]);
    expect(rollout(objects, { lacking: "a".repeat(12), branches: "main" }).state).toBe("waiting");
    expect(rollout(objects, { seenOn: rollout([repo()]).seenOn.join() }).state).toBe("waiting");
  });

  test("blocks when it is suspended, also if its own reader applies it", () => {
    const objects = [
      repo("a/repo", old, { suspend: true }, "a/root"),
      kustomization("a/root", { parent: "a/root" }),
    ];
    expect(rollout(objects, git)).toMatchObject({
      open: ["repo blocked", "root blocked"],
      causes: ["suspended repo"],
    });
  });

  test("may yet be resumed by the commit", () => {
    const objects = [repo("b/repo", old, { suspend: true }, "a/root"), kustomization("b/team"), repo()];
    expect(rollout([...objects, kustomization("a/root")]).state).toBe("waiting");
    expect(rollout([...objects, done("a/root")]).state).toBe("blocked");
  });
});

test("a later commit counts only if Git says that it contains this one", () => {
  const history = [LATER, NEW].map((revision, index) => ({
    lastReconciled: at(10 - 5 * index),
    lastReconciledStatus: "ReconciliationSucceeded",
    metadata: { revision },
  }));
  const objects = [
    repo("a/repo", holds(LATER, 9)),
    kustomization("a/apps", { status: { ...applied(LATER), history } }),
  ];
  expect(rollout(objects)).toMatchObject({ state: "blocked", commits: ["c".repeat(12)] });
  expect(rollout(objects, { containing: "c".repeat(12) }).state).toBe("live");
});

test("takes an OCI artifact by tag, digest or origin, and refuses a name that fits several", () => {
  const digest = `sha256:${"d".repeat(64)}`;
  const held = {
    artifact: { ...holds(`v2@${digest}`).artifact, metadata: { "org.opencontainers.image.revision": NEW } },
  };
  const objects = [
    {
      ...repo("a/repo", held, { url: "oci://registry.example.com/fleet", ref: { tag: "v2" } }),
      kind: "OCIRepository",
    },
    kustomization("a/apps", {
      spec: { sourceRef: { kind: "OCIRepository", name: "repo" } },
      status: applied(`v2@${digest}`),
    }),
  ];
  for (const revision of ["v2", digest, "bbbb"]) expect(rollout(objects, { revision }).state).toBe("live");
  expect(() => rollout([repo()], { revision: "main" })).toThrow("moves");
  const lookalike = gitRepository("b/repo", { status: holds(`main@sha1:bbbb${"1".repeat(36)}`) });
  expect(() => rollout([repo(), lookalike], { revision: "bbbb" })).toThrow("fits main@bbbb");
});

test("a namespace is judged alone, and a partial view only so", () => {
  const objects = [repo(), done("a/apps"), repo("b/repo"), kustomization("b/team", { status: brokenByIt })];
  const states = ["a", "b", "c"].map((namespace) => rollout(objects, { namespace }).state);
  expect(states).toEqual(["live", "blocked", "not-read"]);
  const scope = viewerOf(["a"]);
  expect(rollout(objects, {}, { scope }).state).toBe("unreadable");
  expect(rollout(objects, { namespace: "a" }, { scope }).state).toBe("live");
});
