import { describe, expect, test } from "vitest";
import { UNPAGED } from "@/lib/api/params";
import { OPERATIONS } from "@/lib/api/registry";
import { compareLink } from "@/lib/flux/compare-link";
import { ingest } from "@/lib/store/ingest";
import type { Ref } from "@/lib/store/object";
import { parseRef, refId } from "@/lib/store/ref";
import { changesBetween } from "@/lib/triage/changes";
import { valuesInWords } from "@/lib/triage/changes/words";
import type { Change } from "@/lib/triage/finding";
import { triage } from "@/lib/triage/triage";
import { findingsAsText } from "@/server/cli/text/findings";
import { forTerminal } from "@/server/cli/terminal";
import { viewerOf } from "@/tests/unit/actions/scopes";
import {
  ago,
  alarmsIn,
  behind,
  childOf,
  condition,
  conditions,
  controller,
  crashing,
  deployment,
  down,
  event,
  failed,
  git,
  holding,
  labels,
  layer,
  madeBy,
  metadata,
  NEW,
  NOW,
  object,
  oci,
  OLD,
  type Patch,
  pod,
  release,
  repository,
  sceneWith,
  spec,
  spent,
  status,
  suspended,
} from "./world";

const [A, B] = ["a".repeat(40), "b".repeat(40)];
const LATER = `main@sha1:${"c".repeat(40)}`;
const GITHUB = `https://github.com/org/fleet/compare/${A}...${B}`;
const AZURE = `https://dev.azure.com/org/shop/_git/fleet/branchCompare?baseVersion=GC${A}&targetVersion=GC${B}`;
const BITBUCKET = `repos/fleet/compare/diff?sourceBranch=${B}&targetBranch=${A}`;

test.each([
  ["https://bot:p@ss@github.com/org/fleet.git?token=x", GITHUB],
  ["ssh://git@ssh.github.com:443/org/fleet", GITHUB],
  ["git@github.com:org/fleet.git", GITHUB],
  ["ssh://git@gitlab.example.com:2222/a/b/c.git", `https://gitlab.example.com/a/b/c/-/compare/${A}...${B}`],
  ["http://gitea.example.com:3000/org/fleet/", `http://gitea.example.com:3000/org/fleet/compare/${A}...${B}`],
  ["git@bitbucket.org:org/fleet.git", `https://bitbucket.org/org/fleet/branches/compare/${B}%0D${A}#diff`],
  ["https://example.com/code/scm/ops/fleet.git", `https://example.com/code/projects/OPS/${BITBUCKET}`],
  ["ssh://git@git.example.com:7999/~bot/fleet.git", `https://git.example.com/users/bot/${BITBUCKET}`],
  ["https://org@dev.azure.com/org/shop/_git/fleet", AZURE],
  ["ssh://git@ssh.dev.azure.com/v3/org/shop/fleet", AZURE],
  ["https://git.example.com/org/fleet", undefined],
  ["https://github.com@git.example.com/org/fleet", undefined],
  ["http://gitea.git.svc.cluster.local/org/fleet", undefined],
  ["javascript://github.com/org/fleet", undefined],
  ["https://github.com/org/fleet)[x](y", undefined],
])("the compare link for %s", (url, link) => {
  expect(compareLink(url, OLD, NEW)).toBe(link);
});

const line = (change: Change) =>
  `${(NOW - Date.parse(change.at)) / 60_000}m ${change.ref.name}: ${change.what} ${valuesInWords(change)}`.trim();
const changesIn = (objects: Patch[]) => alarmsIn(objects)[0]!.changes;
const told = (objects: Patch[]) => changesIn(objects).map(line);

const fleet = (revision: string, minutes: number) =>
  git("ops/fleet", spec({ url: "ssh://git@github.com/org/fleet" }), holding(revision, minutes));
const broken = (...patches: Patch[]) =>
  layer("ops/web", failed("BuildFailed", "no such file", 30), ...patches);
const writes = (...entries: [string, number, object][]) =>
  metadata({
    generation: 2,
    managedFields: entries.map(([manager, minutes, fieldsV1]) => ({ manager, time: ago(minutes), fieldsV1 })),
  });
const fields = (...names: string[]) => ({
  "f:spec": Object.fromEntries(names.map((name) => [`f:${name}`, {}])),
});
const image = (tag: string) => ({ containers: [{ name: "main", image: `app:${tag}` }] });
const template = (tag: string) => spec({ template: { spec: image(tag) } });
const replicaSet = (id: string, revision: number, minutes: number, tag: string) =>
  object(
    "apps/v1",
    "ReplicaSet",
    `${id}-${tag}`,
    madeBy("Deployment", id.split("/")[1]!),
    template(tag),
    metadata({
      creationTimestamp: ago(minutes),
      annotations: { "deployment.kubernetes.io/revision": `${revision}` },
    }),
  );
const FIRST_BAD = "web: Tried a new revision after the last good one main@aaaaaaa → main@bbbbbbb";

describe("revisions", () => {
  const run = (digest: string, revision: string, first: number, last: number, outcome = "Succeeded") => ({
    ...{ digest, firstReconciled: ago(first), lastReconciled: ago(last), metadata: { revision } },
    lastReconciledStatus: `Reconciliation${outcome}`,
  });
  const retried = (digest: string, revision: string, last = 1) =>
    layer(
      "ops/web",
      failed("ReconciliationFailed", "refused", last),
      behind,
      status({
        lastAttemptedRevision: revision,
        history: [run(digest, revision, 30, last, "Failed"), run("good", OLD, 900, 35)],
      }),
    );

  test("the last good and the first bad are told once, with a link, in text too", () => {
    const objects = [fleet(NEW, 31), broken(behind)];
    expect(changesIn(objects)).toMatchObject([{ at: ago(31), from: OLD, to: NEW, link: GITHUB }]);
    const reply = OPERATIONS.findings.answer(sceneWith(objects), UNPAGED);
    expect(forTerminal(findingsAsText(reply, NOW, false), false)).toMatch(
      /Changed Kustomization\/ops\/web +as it began\n +Tried .*: main@aaaaaaa → main@bbbbbbb\n +https:\/\/github/,
    );
  });

  test("a retry changes nothing", () => {
    for (const last of [20, 1])
      expect(told([fleet(NEW, 31), retried("bad", NEW, last)])).toEqual([`31m ${FIRST_BAD}`]);
  });

  test("a later commit is not called the first bad one", () => {
    const warning = event("Kustomization/ops/web", "BuildFailed", "no such file", 30);
    const annotations = { "kustomize.toolkit.fluxcd.io/revision": NEW };
    const objects = [fleet(LATER, 5), broken(behind, status({ lastAttemptedRevision: LATER }))];
    expect(told(objects)).toEqual([]);
    expect(told([...objects, { ...warning, metadata: { ...warning.metadata!, annotations } }])).toEqual([
      `30m ${FIRST_BAD}`,
    ]);
    expect(told([fleet(LATER, 5), retried("bad", LATER)])).toEqual([
      "30m web: Its manifests changed between these revisions main@aaaaaaa → main@ccccccc",
    ]);
  });

  test("a commit that left the manifests alone is only its source's", () => {
    expect(told([fleet(NEW, 31), retried("good", NEW)])).toEqual([
      "31m fleet: Fetched revision main@bbbbbbb",
    ]);
  });
});

test("an upgrade is told once, however often it is retried and rolled back", () => {
  const history = [
    [4, "failed", "2.0.0", 25],
    [3, "deployed", "1.0.0", 28],
    [2, "failed", "2.0.0", 33],
    [1, "superseded", "1.0.0", 900],
  ].map(([version, status, chartVersion, minutes]) => ({
    ...{ version, status, chartVersion, configDigest: `values-${chartVersion}` },
    lastDeployed: ago(Number(minutes)),
  }));
  expect(told([repository(), release("shop/api", spent("boom"), status({ history }))])).toEqual([
    "33m api: Chart version changed 1.0.0 → 2.0.0",
    "33m api: Values digest changed values-1.0.0 → values-2.0.0",
  ]);
});

describe("workloads", () => {
  const selector = { matchLabels: { app: "web" } };
  const app = deployment("shop/web", down(), childOf("ops/web"), spec({ selector }), template("2"));
  const crashed = pod(
    "shop/web",
    crashing("Error", 1, 5),
    30,
    labels(selector.matchLabels),
    spec({ ...image("2"), nodeName: "new" }),
    metadata({ creationTimestamp: ago(31) }),
  );
  const objects = [git(), layer("ops/web"), app, crashed];
  const node = (name: string, minutes: number, kubeletVersion: string) =>
    object(
      "v1",
      "Node",
      name,
      metadata({ creationTimestamp: ago(minutes) }),
      status({ nodeInfo: { kubeletVersion } }),
    );

  test("an image comes from ReplicaSets, or else from Pods", () => {
    const sets = [replicaSet("shop/web", 9, 900, "1"), replicaSet("shop/web", 10, 32, "2")];
    expect(told([...objects, ...sets])).toEqual(["32m web: Image changed app:1 → app:2"]);
    const old = object("v1", "Pod", "shop/old", labels(selector.matchLabels), spec(image("1")));
    expect(told([...objects, old])).toEqual(["31m web: Image changed app:1 → app:2"]);
  });

  test("a rollback is not given the date of its old ReplicaSet", () => {
    expect(
      told([...objects, replicaSet("shop/web", 3, 50, "2"), replicaSet("shop/web", 2, 40, "1")]),
    ).toEqual([]);
  });

  test("a Pod's Node is told if it is new and of another version", () => {
    expect(told([...objects, node("old", 9000, "v1.33.1"), node("new", 40, "v1.34.0")])).toEqual([
      "40m new: Joined with another kubelet version than the oldest Node's v1.33.1 → v1.34.0",
    ]);
    expect(told([...objects, node("old", 9000, "v1.34.0"), node("new", 40, "v1.34.0")])).toEqual([]);
  });

  test("a controller's upgrade is told for what it reconciles", () => {
    const sets = [
      replicaSet("ops/kustomize-controller", 1, 900, "1"),
      replicaSet("ops/kustomize-controller", 2, 35, "2"),
    ];
    expect(told([git(), broken(), controller("kustomize-controller"), ...sets])).toEqual([
      "35m kustomize-controller: Image changed app:1 → app:2",
    ]);
  });
});

test("edits name their manager, and only those shortly before the start are told", () => {
  const edited = writes(
    ["kubectl-edit", 32, fields("path")],
    ["kustomize-controller", 40, { "f:metadata": {}, ...fields("a", "b", "c", "suspend") }],
    ["flux", 31, { "f:metadata": {} }],
    ["long-before", 200, fields("prune")],
    ["well-after", 20, fields("timeout")],
  );
  expect(told([git(), broken(edited)])).toEqual([
    "32m web: Edit of spec by kubectl-edit, which sets spec.path",
    "40m web: Edit of spec or metadata by kustomize-controller",
  ]);
  expect(ingest(ingest(broken(edited)))).toEqual(ingest(broken(edited)));
  const frozen = git("ops/fleet", suspended, writes(["flux", 35, fields("suspend")]));
  expect(alarmsIn([frozen, broken()]).flatMap(({ changes }) => changes.map(line))).toContain(
    "35m fleet: Suspended by flux",
  );
});

describe("recorded changes", () => {
  const record = (id: string, minutes: number, what: string, rest = {}): Change => ({
    at: ago(minutes),
    ref: parseRef(id),
    what,
    ...rest,
  });
  const records = [
    record("GitRepository/ops/fleet", 31, "Fetched a new revision", { from: OLD, to: NEW }),
    record("GitRepository/ops/fleet", 5, "Fetched a new revision", { from: NEW, to: LATER }),
    record("Kustomization/shop/web", 32, "Edit of spec by kubectl-edit"),
    record("Kustomization/shop/web", 45, "Resumed"),
  ];
  const recorded = (ref: Ref) => records.filter((one) => refId(one.ref) === refId(ref));
  const objects = [
    fleet(NEW, 31),
    broken(metadata({ namespace: "shop" }), writes(["kubectl-edit", 32, fields("path")])),
  ];
  const own = ["32m web: Edit of spec by kubectl-edit", "45m web: Resumed"];

  test("leave out a revision that stood for a good while and was replaced", () => {
    const earlier = record("GitRepository/ops/fleet", 70, "Fetched a new revision", { from: LATER, to: OLD });
    const withEarlier = (ref: Ref) => [...recorded(ref), ...(ref.name === "fleet" ? [earlier] : [])];
    const { changes } = triage({ ...sceneWith(objects), recorded: withEarlier })[0]!;
    expect(changes.flatMap(({ to }) => to ?? [])).toEqual([NEW]);
  });

  test("are merged in once, and only for what the viewer may list", () => {
    expect(triage({ ...sceneWith(objects), recorded })[0]!.changes.map(line)).toEqual([
      "31m fleet: Fetched a new revision main@aaaaaaa → main@bbbbbbb",
      ...own,
    ]);
    expect(triage({ ...sceneWith(objects, viewerOf(["shop"])), recorded })[0]!.changes.map(line)).toEqual(
      own,
    );
  });
});

describe("between two versions of an object", () => {
  const between = (before: Patch, after: Patch) => changesBetween(ingest(before), ingest(after), ago(0));
  const next = metadata({ generation: 2 });
  const node = (kubeletVersion: string) =>
    object("v1", "Node", "web", status({ nodeInfo: { kubeletVersion } }));
  const web = (...patches: Patch[]) => layer("ops/web", ...patches);
  const helm = (...patches: Patch[]) => release("ops/web", ...patches);
  const app = (...patches: Patch[]) => deployment("ops/web", template("1"), ...patches);

  test.each([
    [helm(), helm(status({ lastAttemptedRevision: "3.0.0" })), "Chart version changed 2.0.0 → 3.0.0"],
    [app(), app(next, template("2")), "Image changed app:1 → app:2"],
    [app(), app(next, spec({ replicas: 0 })), "Replicas changed 1 → 0"],
    [web(), web(suspended, writes(["flux", 0, fields("suspend")])), "Suspended by flux"],
    [web(suspended), web(next), "Resumed"],
    [
      helm(),
      helm(writes(["kubectl-edit", 0, fields("values")])),
      "Edit of spec by kubectl-edit, which sets spec.values",
    ],
    [node("v1.33.1"), node("v1.34.0"), "Kubelet version changed v1.33.1 → v1.34.0"],
  ])("change %#", (before, after, words) => {
    expect(between(before, after).map(line)).toEqual([`0m web: ${words}`]);
  });

  test("a new revision has its link, for an OCI artifact by its origin", () => {
    const made = (revision: string, origin: string) =>
      oci(
        "ops/app",
        status({
          artifact: {
            revision,
            metadata: {
              "org.opencontainers.image.source": "git@github.com:org/fleet",
              "org.opencontainers.image.revision": origin,
            },
          },
        }),
      );
    expect(between(fleet(OLD, 9), fleet(NEW, 0))).toMatchObject([{ from: OLD, to: NEW, link: GITHUB }]);
    expect(between(made("v1", OLD), made("v2", NEW))).toMatchObject([{ from: "v1", to: "v2", link: GITHUB }]);
  });

  test("routine writes are none", () => {
    const gadget = (...patches: Patch[]) => object("acme.io/v1", "Gadget", "ops/web", ...patches);
    for (const [before, after] of [
      [web(behind), web(conditions(condition("Ready", "Unknown")))],
      [web(), web(metadata({ annotations: { "reconcile.fluxcd.io/requestedAt": "now" } }))],
      [web(), web(next, metadata({ deletionTimestamp: ago(0) }))],
      [fleet(NEW, 9), fleet(NEW, 0)],
      [repository(), repository("ops/charts", holding("sha256:0123abcdef", 0))],
      [app(), app(next, down())],
      [gadget(), gadget(next, status({ size: 2 }))],
    ])
      expect(between(before!, after!)).toEqual([]);
  });
});
