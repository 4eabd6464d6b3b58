import { expect, test } from "vitest";
import { hasFinishedSpec, hasSeenSpec, stateOf } from "@/lib/flux/state";
import type { KubeObject } from "@/lib/store/object";

function atSecondSpec(inReady?: number, inStatus?: number, status = "True"): KubeObject {
  return {
    apiVersion: "kustomize.toolkit.fluxcd.io/v1",
    kind: "Kustomization",
    metadata: { namespace: "a", name: "apps", generation: 2 },
    status: {
      observedGeneration: inStatus,
      conditions: [{ type: "Ready", status, observedGeneration: inReady }],
    },
  };
}

test.each([
  { inReady: 2, inStatus: 2, seen: true, finished: true },
  { inReady: 2, inStatus: 1, seen: true, finished: false },
  { inReady: 1, inStatus: 2, seen: true, finished: true },
  { inReady: 1, inStatus: 1, seen: false, finished: false },
  { inReady: undefined, inStatus: 1, seen: false, finished: false },
  { inReady: undefined, inStatus: undefined, seen: true, finished: false },
])(
  "the second spec, with $inReady in Ready and $inStatus in the status",
  ({ inReady, inStatus, seen, finished }) => {
    const object = atSecondSpec(inReady, inStatus);
    expect([hasSeenSpec(object), hasFinishedSpec(object)]).toEqual([seen, finished]);
    expect(stateOf(object)).toBe(seen ? "ready" : "progressing");
    expect(hasSeenSpec(atSecondSpec(inReady, inStatus, "False"))).toBe(seen);
  },
);

test("an object without a status is unseen, unless nothing reconciles it", () => {
  const bare = { ...atSecondSpec(), status: undefined };
  expect(hasSeenSpec(bare)).toBe(false);
  expect(hasSeenSpec({ ...bare, kind: "HelmRepository", spec: { type: "oci" } })).toBe(true);
});
