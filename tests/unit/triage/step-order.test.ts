import { describe, expect, test } from "vitest";
import { planFor } from "@/lib/actions/plan";
import { planRequest } from "@/lib/actions/request";
import { checkedBy, checksAll } from "@/lib/flux/health-check";
import { parentOf } from "@/lib/flux/links";
import { findFlux } from "@/lib/flux/model";
import { countsAsReady } from "@/lib/flux/progress";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import { refId, sameRef } from "@/lib/store/ref";
import { FULL_SCOPE } from "@/lib/store/scope";
import type { Finding, FixStep } from "@/lib/triage/finding";
import { triage } from "@/lib/triage/triage";
import { sceneOfFile } from "@/tests/support/scene";
import { casesIn } from "./cases";
import {
  ago,
  behind,
  checking,
  childOf,
  commandsOf,
  condition,
  conditions,
  controller,
  crashing,
  deployment,
  down,
  event,
  expectRoot,
  findingsIn,
  git,
  holding,
  labels,
  layer,
  madeBy,
  metadata,
  NEW,
  object,
  OLD,
  type Patch,
  pod,
  provider,
  rejected,
  release,
  releasedBy,
  rolledOut,
  sceneWith,
  spec,
  spent,
  status,
  timeoutOn,
  unhealthy,
  upgradeFailure,
  waiting,
} from "./world";

/** Such as `annotate apps`, `delete db-0` or `reconcile api --reset`. */
const inShort = (finding: Finding) =>
  commandsOf(finding).map((command) => {
    const [, , , verb, ...rest] = command.replace(" source ", " ").split(" ");
    return [verb, rest[1], rest.find((word) => word === "--reset")].filter(Boolean).join(" ");
  });

test("in no saved case does a reconcile wait for what only a later step brings", () => {
  const waitsFor = (cluster: Cluster, waiter: Ref, ref: Ref) => {
    const [own, other] = [cluster.find(waiter), cluster.find(ref)];
    if (!own || !other || sameRef(waiter, ref)) return false;
    const flux = findFlux(cluster, ref);
    if (flux && countsAsReady(flux)) return false;
    const owner = parentOf(other);
    return (
      checkedBy(own).some((one) => sameRef(one, ref)) || (checksAll(own) && !!owner && sameRef(owner, waiter))
    );
  };
  const isWaiting = ({ command }: FixStep) =>
    /^flux .* reconcile (kustomization|helmrelease) /.test(command ?? "");
  const wrong: string[] = [];
  let pairs = 0;
  for (const { name, snapshot, expected } of ["cases/triage", "cases/wild/triage", "recorded/triage"].flatMap(
    casesIn,
  )) {
    const scene = sceneOfFile(snapshot, { now: expected.now });
    for (const { fix, blocked } of triage(scene)) {
      fix.forEach((cure, at) => {
        const cured = cure.step?.ref ?? cure.cures;
        if (!cured) return;
        const red = blocked.filter((ref) => findFlux(scene.cluster, ref)?.state === "failed");
        const waiters = [...fix.slice(0, at).flatMap(({ step }) => step?.ref ?? []), ...red];
        for (const waiter of waiters.filter((ref) => waitsFor(scene.cluster, ref, cured))) {
          pairs++;
          const isOwn = ({ step }: FixStep) => !!step && sameRef(step.ref, waiter);
          if (fix.slice(0, at).filter(isOwn).some(isWaiting)) wrong.push(`${name}: ${refId(waiter)} hangs`);
          if (!fix.slice(at).some(isOwn)) wrong.push(`${name}: ${refId(waiter)} stays red`);
        }
      });
    }
  }
  expect(wrong).toEqual([]);
  expect(pairs).toBeGreaterThan(15);
});

describe("a StatefulSet whose Pod must be deleted once its tag is corrected", () => {
  const database = (owner: Patch) => [
    git(),
    object("apps/v1", "StatefulSet", "shop/db", owner, spec({ replicas: 1 }), status({ replicas: 1 })),
    pod(
      "shop/db",
      waiting("ImagePullBackOff", "registry.example.com/app:9: not found"),
      30,
      metadata({ name: "db-0" }),
      madeBy("StatefulSet", "db"),
    ),
  ];
  const stepsOf = (objects: Patch[]) =>
    inShort(expectRoot(objects, "image-pull StatefulSet/shop/db")).slice(1);

  test("has its spec delivered without a wait, and its layer reconciled last", () => {
    expect(
      stepsOf([...database(childOf("ops/apps")), layer("ops/apps", unhealthy("StatefulSet/shop/db"))]),
    ).toEqual(["reconcile fleet", "annotate apps", "get apps", "delete db-0", "reconcile apps"]);
  });

  test("needs neither under a layer that checks no health", () => {
    expect(stepsOf([...database(childOf("ops/apps")), layer("ops/apps")])).toEqual([
      "reconcile fleet",
      "reconcile apps",
      "delete db-0",
    ]);
  });

  const inChart = [
    ...database(releasedBy("shop/api")),
    release("shop/api", childOf("ops/apps"), spent(timeoutOn("StatefulSet/shop/db"))),
    layer("ops/apps", unhealthy("HelmRelease/shop/api")),
  ];

  test("in a chart, is followed by the release and then by its parent", () => {
    expect(stepsOf(inChart)).toEqual([
      "reconcile fleet",
      "annotate apps",
      "get apps",
      "annotate api",
      "get api",
      "delete db-0",
      "reconcile api --reset",
      "reconcile apps",
    ]);
  });

  test("has the same steps in the plan that Sluice runs, which pauses until the Pod is deleted", () => {
    const scene = sceneWith(inChart, FULL_SCOPE);
    const { id, fix } = triage(scene)[0]!;
    const plan = planFor(scene, planRequest.parse({ finding: id }));
    const parts = [plan, ...plan.later!];
    expect(
      parts.flatMap(({ manual = [], steps }) => [...manual, ...steps].map((one) => one.command)),
    ).toEqual(fix.flatMap(({ confirms, command }) => (confirms ? [] : [command])));
    expect(
      parts.map(({ steps }) =>
        steps.map(({ ref, asParent = false, reset = false, after }) => [ref.name, asParent, reset, after]),
      ),
    ).toEqual([
      [
        ["fleet", false, false, []],
        ["apps", true, false, [0]],
        ["api", true, true, [1]],
      ],
      [
        ["api", false, true, []],
        ["apps", false, false, [0]],
      ],
    ]);
  });
});

test.each([
  ["claim-pending", "claim-pending", true],
  ["git-host-down", "source-unreachable", false],
  ["source-behind", "source-behind", false],
])("in the case %s, the plan for %s pauses: %s", (name, code, pauses) => {
  const { snapshot, expected } = ["cases/triage", "recorded/triage"]
    .flatMap(casesIn)
    .find((one) => one.name === name)!;
  const scene = sceneOfFile(snapshot, { now: expected.now, scope: FULL_SCOPE });
  const { id } = triage(scene).find((finding) => finding.code === code)!;
  const { later } = planFor(scene, planRequest.parse({ finding: id }));
  expect(later!.map(({ steps }) => steps.length > 0)).toEqual([pauses]);
});

test("a provider's corrected URL comes through its parent, and a service is no private repository", () => {
  const finding = expectRoot(
    [
      git(),
      layer("ops/apps", unhealthy("ResourceSetInputProvider/shop/envs")),
      provider(
        "shop/envs",
        childOf("ops/apps"),
        spec({ type: "ExternalService" }),
        rejected("external service 'https://inputs.example.com/v1' returned HTTP 404"),
      ),
    ],
    "source-url ResourceSetInputProvider/shop/envs",
  );
  expect(inShort(finding)).toEqual([
    "reconcile fleet",
    "annotate apps",
    "get apps",
    "annotate envs",
    "reconcile apps",
  ]);
  expect(finding.fix[0]!.text).not.toMatch(/private/);
});

describe("a new revision behind the health check of an old one", () => {
  const stuck = (...args: string[]) => [
    controller("kustomize-controller", args),
    layer("ops/apps", checking(3), behind, spec({ timeout: "30m" })),
  ];
  const newer = git("ops/fleet", holding(`main@sha1:${"c".repeat(40)}`, 1));
  const hasFailed = [
    deployment("shop/web", childOf("ops/apps"), down(6)),
    pod("shop/web", {}, 6),
    event(
      "Kustomization/ops/apps",
      "HealthCheckFailed",
      "health check failed after 3m: context canceled",
      3,
      3,
    ),
  ];
  const RESTART = "kubectl -n ops rollout restart deployment/kustomize-controller";

  test("is said to wait, until when, and how to end that", () => {
    const [finding] = findingsIn([...stuck(), newer]);
    expect(finding!.summary).toMatch(
      /old revision main@bbbbbbb, until 2027-03-04T09:27:00Z.* main@ccccccc waits/,
    );
    expect(commandsOf(finding!)).toEqual([RESTART]);
  });

  test("leaves a failure as severe as it was", () => {
    const root = "workload-unready Deployment/shop/web";
    const before = expectRoot([...stuck(), ...hasFailed, git("ops/fleet", holding(NEW, 6))], root);
    const after = expectRoot([...stuck(), ...hasFailed, newer], root, { says: /old revision main@bbbbbbb/ });
    expect([before.severity, after.severity]).toEqual(["critical", "critical"]);
    expect(commandsOf(after).slice(-2)).toEqual([RESTART, "flux -n ops reconcile kustomization apps"]);
  });

  test("leaves it so while the new revision is being built", () => {
    const building = conditions(
      condition("Reconciling", "True", "Progressing", `Building manifests for revision ${NEW}`, 0),
      condition("Ready", "Unknown", "Progressing", "Reconciliation in progress", 0),
    );
    const history = [{ lastReconciledStatus: "HealthCheckFailed", metadata: { revision: OLD } }];
    const apps = layer("ops/apps", spec({ wait: true }), building, behind, status({ history }));
    const crashed = [deployment("shop/web", childOf("ops/apps"), down()), pod("shop/web", crashing())];
    expectRoot([git(), apps, ...crashed], "crash-loop Deployment/shop/web", {
      blocks: ["Kustomization/ops/apps"],
    });
  });

  test("needs no restart where the controller cancels the check", () => {
    const findings = findingsIn([...stuck("--feature-gates=CancelHealthCheckOnNewRevision=true"), newer]);
    expect(findings.flatMap(commandsOf)).toEqual([]);
  });

  test("is not blamed for the failure of a revision before that", () => {
    const earlier = metadata({ annotations: { "kustomize.toolkit.fluxcd.io/revision": OLD } });
    const warning = hasFailed[2]!;
    const annotated = object("v1", "Event", "ops/earlier", warning, earlier);
    expect(findingsIn([...stuck(), newer, annotated]).map(({ code }) => code)).toEqual(["rolling-out"]);
  });
});

describe.each([
  ["a Kustomization", childOf("ops/apps"), layer("ops/apps", unhealthy("Deployment/shop/web"))],
  [
    "a release",
    releasedBy("shop/api"),
    release(
      "shop/api",
      conditions(
        condition("Stalled", "True", "RetriesExceeded", "Failed to upgrade after 1 attempt(s)", 3),
        condition("Ready", "False", "UpgradeFailed", upgradeFailure(timeoutOn("Deployment/shop/web")), 3),
      ),
    ),
  ],
])("a longer timeout for %s that gave up 3 minutes ago", (_, owner, waiter) => {
  const missingSecret = event("Pod/shop/web-5d8f7c9b6-x2x4z", "Failed", 'secret "db" not found', 8, 2);
  test.each([
    ["was running and became ready later", true, 8, 8, []],
    ["was made after the failure", false, 2, 2, []],
    ["could not start until then", false, 8, 2, []],
    ["reported an error", false, 8, 8, [missingSecret]],
  ])("whose Pod %s: offered is %s", (_, offered, created, started, events) => {
    const [finding] = findingsIn([
      git(),
      waiter,
      deployment("shop/web", owner, rolledOut(1), spec({ selector: { matchLabels: { app: "web" } } })),
      pod(
        "shop/web",
        { ready: true, state: { running: { startedAt: ago(started) } } },
        1,
        labels({ app: "web" }),
        metadata({ creationTimestamp: ago(created) }),
        conditions(condition("Ready", "True", "", "", 1)),
      ),
      ...events,
    ]);
    expect(finding!.summary).toMatch(/since (become ready|recovered)/);
    expect(finding!.fix.some(({ text }) => text.includes("raise spec.timeout"))).toBe(offered);
  });
});
