import { describe, expect, test } from "vitest";
import { healthOf } from "@/lib/kube/health";
import { ingest } from "@/lib/store/ingest";
import {
  ago,
  checking,
  childOf,
  condition,
  conditions,
  deployment,
  down,
  event,
  expectCalm,
  expectRoot,
  git,
  inventory,
  layer,
  madeBy,
  metadata,
  object,
  type Patch,
  pod,
  rolledOut,
  spec,
  status,
  unhealthy,
  waiting,
} from "./world";

// Invented kinds, so that only the general mechanisms can be at work.
const API = "forge.example.com/v1";
const custom = (kind: string, id: string, ...patches: Patch[]) => object(API, kind, id, ...patches);
const unready = (message: string, minutes = 30, reason = "Pending") =>
  conditions(condition("Ready", "False", reason, message, minutes));
const waitsOn = (id: string) => [git(), layer("ops/shop", unhealthy(id))];
const KILN = "Kiln.forge.example.com/shop/main";
const kiln = (...patches: Patch[]) => custom("Kiln", "shop/main", childOf("ops/shop"), ...patches);

describe("the most specific reason", () => {
  test.each([
    [
      "a condition other than Ready",
      [
        kiln(
          conditions(
            condition("Ready", "False", "NotReady", "not ready"),
            condition("FuelSynced", "False", "Refused", "the depot refused order 7"),
          ),
        ),
      ],
    ],
    [
      "a nested condition",
      [
        kiln(
          status({
            ...unready("not ready").status,
            doors: [{ conditions: [condition("Accepted", "False", "Invalid", "the depot refused order 7")] }],
          }),
        ),
      ],
    ],
    [
      "a phase and its message",
      [kiln(unready("waiting"), status({ phase: "Failed", message: "the depot refused order 7" }))],
    ],
    [
      "a Warning Event",
      [kiln(unready("failed")), event("Kiln/shop/main", "OrderFailed", "the depot refused order 7", 20)],
    ],
  ])("is found in %s", (_, objects) => {
    const root = expectRoot([...waitsOn("Kiln/shop/main"), ...objects], `object-failing ${KILN}`, {
      says: /the depot refused order 7/,
      blocks: ["Kustomization/ops/shop"],
    });
    expect(root.confidence).toBe("established");
  });

  test("is not a Warning from before the trouble began", () => {
    const objects = [
      ...waitsOn("Kiln/shop/main"),
      kiln(unready("heating")),
      event("Kiln/shop/main", "OrderFailed", "old news", 55, 50),
    ];
    expect(expectRoot(objects, `object-not-ready ${KILN}`).confidence).toBe("unexplained");
  });
});

describe("links", () => {
  const broken = unready("cannot light the burner", 30, "Failed");

  test("go down to what it owns, and on along that one's references", () => {
    const objects = [
      ...waitsOn("Kiln/shop/main"),
      kiln(unready("waiting")),
      custom(
        "Firing",
        "shop/main-1",
        madeBy("Kiln", "main", API),
        spec({ depotRef: { name: "north" } }),
        unready("waiting"),
      ),
      custom("Depot", "north", broken),
    ];
    expectRoot(objects, "object-failing Depot.forge.example.com/north", {
      blocks: ["Firing.forge.example.com/shop/main-1", KILN, "Kustomization/ops/shop"],
    });
  });

  test("stop at an object's own error when what it names is merely not ready", () => {
    const objects = [
      ...waitsOn("Kiln/shop/main"),
      kiln(broken, spec({ depotRef: { name: "north" } })),
      custom("Depot", "north", unready("waiting")),
    ];
    expectRoot(objects, `object-failing ${KILN}`);
  });

  test("end in a circle of references", () => {
    const objects = [
      ...waitsOn("Kiln/shop/main"),
      kiln(unready("waiting"), spec({ depotRef: { name: "north" } })),
      custom("Depot", "shop/north", broken, spec({ kilnRef: { name: "main" } })),
    ];
    expectRoot(objects, "object-failing Depot.forge.example.com/shop/north");
  });

  test("go from a missing Secret to the object that should write it", () => {
    const consumer = [
      git(),
      layer("ops/shop"),
      deployment("shop/api", childOf("ops/shop"), down()),
      pod("shop/api", waiting("CreateContainerConfigError", `secret "key" not found`)),
    ];
    const producer = (patch: Patch) => custom("ForgedSecret", "shop/key", patch);
    expectRoot([...consumer, producer(broken)], "object-failing ForgedSecret.forge.example.com/shop/key", {
      blocks: ["Deployment/shop/api"],
    });
    expectCalm([...consumer, producer(unready("forging", 8))]);
    expectRoot(
      [...consumer, producer(unready("forging", 40))],
      "object-not-ready ForgedSecret.forge.example.com/shop/key",
    );
  });

  test("go from a claim to its driver's volume", () => {
    const objects = [
      git(),
      layer("ops/shop"),
      deployment("shop/api", childOf("ops/shop"), down()),
      pod(
        "shop/api",
        waiting("ContainerCreating"),
        30,
        status({ phase: "Pending" }),
        spec({ volumes: [{ persistentVolumeClaim: { claimName: "data" } }] }),
      ),
      event(
        "Pod/shop/api-5d8f7c9b6-x2x4z",
        "FailedAttachVolume",
        `AttachVolume.Attach failed for volume "pvc-1": not ready`,
        25,
      ),
      object(
        "v1",
        "PersistentVolumeClaim",
        "shop/data",
        spec({ volumeName: "pvc-1" }),
        status({ phase: "Bound" }),
      ),
      custom("Slab", "forge/pvc-1", status({ state: "faulted" })),
    ];
    expectRoot(objects, "object-failing Slab.forge.example.com/forge/pvc-1");
  });

  test("go from what nothing reconciles or finalizes to its operator, down or gone", () => {
    const ignored = kiln(metadata({ generation: 2 }), status({ observedGeneration: 1 }));
    const doomed = kiln(metadata({ deletionTimestamp: ago(40), finalizers: ["forge.example.com/cool"] }));
    const operator = deployment("forge/forge-operator", spec({ replicas: 0 }));
    for (const stuck of [ignored, doomed])
      expect(
        expectRoot(
          [...waitsOn("Kiln/shop/main"), stuck, operator],
          "operator-down Deployment/forge/forge-operator",
        ).confidence,
      ).toBe("likely");
    expectRoot([...waitsOn("Kiln/shop/main"), ignored, deployment("shop/other")], `operator-missing ${KILN}`);
    expectRoot([...waitsOn("Kiln/shop/main"), doomed, deployment("shop/other")], `deletion-stuck ${KILN}`, {
      says: /uninstalled/,
    });
  });

  test("take the group that the layer's inventory gives, of two kinds with one name", () => {
    const twin = object(
      "other.example.com/v1",
      "Kiln",
      "shop/main",
      unready("cannot do the other thing", 30, "Failed"),
    );
    const objects = [
      git(),
      layer("ops/shop", unhealthy("Kiln/shop/main"), inventory("shop_main_forge.example.com_Kiln")),
      twin,
      kiln(broken),
    ];
    expectRoot(objects, `object-failing ${KILN}`, { says: /burner/ });
  });
});

test("under a green layer an error is a warning after five minutes, and no error is none", () => {
  const green = [git(), layer("ops/shop")];
  expect(
    expectRoot([...green, kiln(unready("cannot light", 9, "Failed"))], `object-failing ${KILN}`).severity,
  ).toBe("warning");
  expectCalm([...green, kiln(unready("cannot light", 2, "Failed"))]);
  expectCalm([...green, kiln(unready("cooling", 900))]);
});

test("progress is no alarm within the layer's own timeout", () => {
  const slow = (timeout: string) => [
    git(),
    layer("ops/shop", checking(3), spec({ timeout }), inventory("shop_main_forge.example.com_Kiln")),
    kiln(unready("heating", 25)),
  ];
  expectCalm(slow("40m"));
  expectRoot(slow("20m"), `object-not-ready ${KILN}`);
});

describe("healthCheckExprs", () => {
  const checkedBy = (expressions: Patch, ...patches: Patch[]) => [
    git(),
    layer(
      "ops/shop",
      unhealthy("Kiln/shop/main"),
      spec({ healthCheckExprs: [{ apiVersion: API, kind: "Kiln", ...expressions }] }),
    ),
    kiln(...patches),
  ];
  const lit = conditions(condition("Ready", "True"));

  test("can fail an object that calls itself Ready", () => {
    expectRoot(
      checkedBy({ failed: "status.glaze == 'cracked'", current: "true" }, lit, status({ glaze: "cracked" })),
      `object-failing ${KILN}`,
      { says: /status.glaze is cracked/ },
    );
  });

  test("is the cause when it reads what the object lacks", () => {
    expectRoot(
      checkedBy({ current: "status.heat.level > 3" }, lit),
      "health-expression-wrong Kustomization/ops/shop",
      { says: /reads heat/ },
    );
  });

  test("is not blamed while the object is on its way", () => {
    expectRoot(
      checkedBy({ current: "status.phase == 'Hot'" }, status({ phase: "Warm" })),
      `object-not-ready ${KILN}`,
      { says: /status.phase is Warm/ },
    );
  });
});

test.each([
  ["Current", deployment("a/b", rolledOut(5))],
  ["InProgress", deployment("a/b", rolledOut(5), status({ replicas: 2 }))],
  ["InProgress", deployment("a/b", rolledOut(5), spec({ progressDeadlineSeconds: 600 }))],
  ["Failed", deployment("a/b", conditions(condition("Progressing", "False", "ProgressDeadlineExceeded")))],
  ["Current", object("apps/v1", "StatefulSet", "a/b", spec({ updateStrategy: { type: "OnDelete" } }))],
  [
    "InProgress",
    object(
      "apps/v1",
      "StatefulSet",
      "a/b",
      status({
        replicas: 1,
        readyReplicas: 1,
        currentReplicas: 1,
        currentRevision: "a",
        updateRevision: "b",
      }),
    ),
  ],
  ["InProgress", object("batch/v1", "Job", "a/b", status({ active: 1, startTime: ago(1) }))],
  ["Current", kiln()],
  ["Failed", kiln(conditions(condition("Stalled", "True")))],
  ["Unknown", kiln(status({ observedGeneration: "7" }))],
  ["Terminating", kiln(metadata({ deletionTimestamp: ago(1) }))],
])("kstatus gives %s (%#)", (expected, raw) => expect(healthOf(ingest(raw)).status).toBe(expected));

test.each([
  [1, "1 Pod not ready, and 1 old Pod still to go"],
  [2, "1 old Pod still to go"],
])("a rollout with %i of 2 Pods ready says: %s", (readyReplicas, why) => {
  const rolling = deployment("a/b", rolledOut(5), status({ replicas: 2, readyReplicas }));
  expect(healthOf(ingest(rolling))).toEqual({ status: "InProgress", why });
});
