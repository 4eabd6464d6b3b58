import { DAY, HOUR, MINUTE, SECOND } from "@/lib/base/time";
import { patchFor } from "@/lib/flux/requests";
import type { ActionRecord } from "@/lib/history/records";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { estate } from "./estate";
import { type Hooks, runController } from "./flux/controller";
import { helmPass } from "./flux/helm";
import { kustomizePass } from "./flux/kustomize";
import { type Commit, sourcePass } from "./flux/sources";
import * as healed from "./healed";
import * as lasting from "./incidents";
import type { Incident, Stage } from "./stage";
import { changeTenantRules, sendEvents } from "./traffic";
import { hashOf, World } from "./world";

const PAST = DAY + 10 * MINUTE;

// They are timed so that the first visit finds the estate at rest, and sees a commit spread within a minute.
const COMMIT_PERIOD = 12 * MINUTE;
const NEXT_COMMIT = 40 * SECOND;

const SUBJECTS = [
  "Bump storefront to 4.2.1",
  "Raise the checkout timeout",
  "Add a report for refunds",
  "Rotate the docs certificate",
];

export const routine =
  (subject: string) =>
  ({ push }: Stage): Incident => {
    push(subject);
    return {};
  };

/** By how long ago each began. */
export type Story = [number, (stage: Stage) => Incident][];

/** One simulated cluster. */
export interface Script {
  estate: () => KubeObject[];
  story: Story;
  /** The controllers keep their timers for only this much of the past, so that the demo starts quickly. */
  busyPast: number;
}

const STORY: Story = [
  [22 * HOUR + 35 * MINUTE, routine("Add a dashboard for queue depth")],
  [21 * HOUR + 10 * MINUTE, healed.failedUpgrade],
  [17 * HOUR + 45 * MINUTE, healed.gitOutage],
  [11 * HOUR + 20 * MINUTE, healed.flapping],
  [9 * HOUR + 5 * MINUTE, healed.suspendedForMigration],
  [6 * HOUR + 50 * MINUTE, healed.webhookServerDown],
  [5 * HOUR + 12 * MINUTE, healed.badCommit],
  [3 * HOUR + 40 * MINUTE, healed.imageNotPushed],
  [2 * HOUR + 50 * MINUTE, lasting.lookaheadInRegex],
  [100 * MINUTE, lasting.failingOpen],
  [95 * MINUTE, lasting.forgottenSuspend],
  [83 * MINUTE, routine("Show delivery dates in the basket")],
  [47 * MINUTE, routine("Upgrade the database operator")],
  [47 * MINUTE, lasting.spentRetries],
  [40 * MINUTE, lasting.unprovenDomain],
  [33 * MINUTE, lasting.heldAtGate],
  [22 * MINUTE, routine("Bump search to 1.9.0")],
  [22 * MINUTE, lasting.outOfMemory],
  [18 * MINUTE, lasting.lostNode],
];

const DEMO: Script = { estate, story: STORY, busyPast: 13 * MINUTE };

/** Whoever records the story. */
export interface Audience {
  /** Something has just happened that may begin or end an incident. */
  onCue(): void;
  onAction(action: ActionRecord): void;
}

function commit(parent: string, subject: string): Commit {
  return { revision: `main@sha1:${hashOf(parent + subject, 40)}`, subject };
}

/** The demo's cluster a day before `start`, with all that will happen on its agenda. It plays the same every time. */
export function worldBefore(start: number, script = DEMO, audience?: Audience): World {
  const world = new World(start - PAST);
  const quietUntil = start - script.busyPast;
  const incidents: Incident[] = [];
  const hooks: Hooks = {
    onPass: (target, request) => incidents.forEach((incident) => incident.onPass?.(target, request)),
    failure: (target) => incidents.map((incident) => incident.failure?.(target)).find(Boolean),
  };
  let head = commit("", "Add the support portal");

  for (const object of script.estate()) world.create(object);
  const fetch = sourcePass(() => head, hooks);
  const poll = runController(world, KINDS.GitRepository, fetch, quietUntil);
  runController(world, KINDS.OCIRepository, fetch, quietUntil);
  runController(world, KINDS.HelmRepository, fetch, quietUntil);
  runController(world, KINDS.HelmChart, fetch, quietUntil);
  runController(world, KINDS.Kustomization, kustomizePass(hooks), quietUntil);
  runController(world, KINDS.HelmRelease, helmPass(hooks), quietUntil);

  const stage: Stage = {
    world,
    poll,
    later: (delay, work) =>
      world.after(delay, () => {
        work();
        audience?.onCue();
      }),
    push(subject) {
      head = commit(head.revision, subject);
      if (world.now < quietUntil) poll();
    },
    act(actor, step, reason) {
      const { action, ref } = step;
      const at = world.stamp;
      world.patch(ref, patchFor(step, at, { by: actor, reason, at }));
      audience?.onAction({ at, actor, action, ref, reason });
    },
  };
  for (const [ago, plant] of script.story) stage.later(PAST - ago, () => incidents.push(plant(stage)));
  world.every(
    COMMIT_PERIOD,
    (round) => stage.later(0, () => stage.push(SUBJECTS[round % SUBJECTS.length] ?? "")),
    PAST + NEXT_COMMIT - COMMIT_PERIOD,
  );
  world.after(PAST - 50 * SECOND, () => sendEvents(world));
  world.after(PAST, () => changeTenantRules(world));
  return world;
}

/** The demo's cluster, with its past played through up to `now`. */
export function demoWorld(now: number, script?: Script): World {
  const world = worldBefore(now, script);
  world.advanceTo(now);
  return world;
}
