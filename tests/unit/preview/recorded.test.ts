// Pull requests that were previewed and then merged on real controllers. See tests/recorded/README.md.
import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { OPERATIONS } from "@/lib/api/registry";
import { sceneOf } from "@/tests/support/scene";
import { ask, idsOf } from "./estate";

const FOLDER = "tests/recorded/preview";

/** The kinds whose UIDs were compared. */
const OBSERVED =
  /^(?:Namespace|PersistentVolume(?:Claim)?|Deployment|ConfigMap|Kustomization|HelmRelease|(?:Git|Helm)Repository)\//;
const ABOUT_DELETIONS = /^(?:data-loss|recreated|move-race|deletes-more)$/;

const snapshots = JSON.parse(brotliDecompressSync(readFileSync(`${FOLDER}/snapshots.json.br`)).toString());
const recordings = Object.entries(snapshots).map(([name, snapshot]) => ({
  ...JSON.parse(readFileSync(`${FOLDER}/${name}`, "utf8")),
  snapshot: JSON.stringify(snapshot),
}));

test.each(recordings)("$title", ({ snapshot, builds, observed, isOpen = false }) => {
  const reply = ask(snapshot, {
    builds: builds.map((build) =>
      build.error ? build : { ...build, manifests: JSON.stringify(build.manifests) },
    ),
  });
  const [sure, unsure] = [reply.deleted, reply.unknown].map((list) =>
    idsOf(list).filter((id) => OBSERVED.test(id)),
  );
  const lost: string[] = [...observed.deleted, ...observed.recreated];
  expect(lost.filter((id) => !unsure.includes(id)).sort()).toEqual(sure.sort());
  // To call everything unknown would pass too.
  expect(unsure.length > 0).toBe(isOpen);

  const problems = reply.findings.filter(({ severity }) => severity !== "info");
  const hasVolume = (ids: string[]) => ids.some((id) => id.startsWith("PersistentVolume/"));
  expect(problems.filter(({ code }) => code === "data-loss").map(({ confidence }) => confidence)).toEqual(
    hasVolume(sure) ? ["established"] : hasVolume(unsure) ? ["likely"] : [],
  );
  if (lost.length + unsure.length === 0)
    expect(problems.filter(({ code }) => ABOUT_DELETIONS.test(code))).toEqual([]);

  const stops = problems.filter(({ code }) => !ABOUT_DELETIONS.test(code));
  const stopped = [...Object.keys(observed.failed), ...observed.behind];
  expect(stops.map(({ code }) => code)).toEqual(
    stopped.length > 0 ? [observed.cause ?? "will-not-land"] : [],
  );
  expect(idsOf(stops.flatMap(({ subject, blocked }) => [subject, ...blocked]))).toEqual(
    expect.arrayContaining(stopped),
  );
});

test("wait ends on an image that cannot be pulled while Helm still waits, unless that workload is the old one", () => {
  const { now, items } = JSON.parse(readFileSync(`${FOLDER}/missing-image.json`, "utf8"));
  const look = () => OPERATIONS["layers/rollout"].answer(sceneOf(items, { now }), { revision: "bd7dc92" });
  expect(look()).toMatchObject({ state: "blocked", findings: [{ code: "image-pull" }] });
  items.find(({ kind }) => kind === "Deployment").metadata.managedFields[0].time = "2026-12-31T01:00:00Z";
  expect(look().state).toBe("waiting");
});
