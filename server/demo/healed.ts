// What went wrong earlier in the demo's day. Each function plants one incident at the present moment, and its end.
import type { Fields } from "@/lib/base/fields";
import { HOUR, MINUTE, SECOND } from "@/lib/base/time";
import type { FluxObject } from "@/lib/flux/model";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { refTo, sameRef } from "@/lib/store/ref";
import { WEBHOOK_SERVER } from "./estate/tenancy";
import { makeUnavailable, podOf, recover, rollOut, setServing } from "./estate/workloads";
import { record } from "./flux/status";
import { type Incident, type Stage, writtenByFlux } from "./stage";
import type { World } from "./world";

const ON_CALL = "oncall@example.com";

export function failsFor(
  world: World,
  duration: number,
  causeOf: (target: FluxObject) => string | false,
): Incident {
  const until = world.now + duration;
  return { failure: (target) => (world.now < until && causeOf(target)) || undefined };
}

function breakPod(world: World, deployment: Ref, container: Fields, phase = "Running"): void {
  const conditions = [
    { type: "Ready", status: "False", reason: "ContainersNotReady", lastTransitionTime: world.stamp },
  ];
  const containerStatuses = [{ name: "manager", ready: false, restartCount: 0, ...container }];
  world.patch(podOf(deployment), { status: { phase, conditions, containerStatuses } });
  makeUnavailable(world, deployment);
}

export function crash(world: World, deployment: Ref, restartCount: number): void {
  const message = "back-off 2m40s restarting failed container=manager";
  breakPod(world, deployment, {
    restartCount,
    state: { waiting: { reason: "CrashLoopBackOff", message } },
    lastState: { terminated: { reason: "Error", exitCode: 1, finishedAt: world.stamp } },
  });
  record(world, podOf(deployment), "Warning", "BackOff", "Back-off restarting failed container manager");
}

/** A commit names a file that it does not add, and is reverted. */
export function badCommit({ world, later, push }: Stage): Incident {
  const ref = refTo(KINDS.Kustomization, "payments-ledger", "payments-ledger");
  const [subject, lasts] = ["Add a nightly export to the ledger", 26 * MINUTE];
  const cause =
    "kustomize build failed: accumulating resources: accumulation err='accumulating resources from 'export-job.yaml': open /tmp/kustomization-2417/apps/payments-ledger/export-job.yaml: no such file or directory'";
  push(subject);
  later(lasts, () => push(`Revert "${subject}"`));
  return failsFor(world, lasts, (layer) => sameRef(layer.ref, ref) && cause);
}

/** An upgrade spends its retries on a cause that passes, and somebody resets them. */
export function failedUpgrade({ world, later, push, act }: Stage): Incident {
  const ref = refTo(KINDS.HelmRelease, "platform-network", "ingress-nginx");
  const cause = "context deadline exceeded";
  push("Upgrade ingress-nginx to 4.13.3");
  world.after(SECOND, () =>
    world.patch(ref, writtenByFlux(world, { chart: { spec: { version: "4.13.3" } } })),
  );
  later(41 * MINUTE, () =>
    act(ON_CALL, { action: "reconcile", ref, reset: true }, "The load balancer has its address now"),
  );
  return failsFor(world, 10 * MINUTE, (release) => sameRef(release.ref, ref) && cause);
}

/** The Git server is away for hours, and comes back with nobody's help. */
export function gitOutage({ world, later, poll }: Stage): Incident {
  const lasts = 2 * HOUR + 10 * MINUTE;
  const cause =
    "failed to checkout and determine revision: unable to list remote for 'https://gitlab.example.com/platform/fleet': dial tcp 192.0.2.10:443: connect: connection refused";
  poll();
  later(lasts, poll);
  return failsFor(world, lasts, ({ ref }) => ref.kind === "GitRepository" && cause);
}

/** A Pod crashes, runs for a while, and crashes again. */
export function flapping({ world, later }: Stage): Incident {
  const deployment = refTo(KINDS.Deployment, "shop-checkout", "checkout");
  for (const round of [0, 1, 2, 3]) {
    later(round * 15 * MINUTE, () => crash(world, deployment, 5 * (round + 1)));
    later((round * 15 + 8) * MINUTE, () => recover(world, deployment));
  }
  return {};
}

/** A commit waits for a suspension, until somebody else ends it. */
export function suspendedForMigration({ later, push, act }: Stage): Incident {
  const ref = refTo(KINDS.Kustomization, "shop-orders", "shop-orders");
  act("dba@example.com", { action: "suspend", ref }, "Moving the orders database");
  later(9 * MINUTE, () => push("Add an index on order dates"));
  later(75 * MINUTE, () => {
    act(ON_CALL, { action: "resume", ref }, "The move is done");
    const checkout = refTo(KINDS.Kustomization, "shop-checkout", "shop-checkout");
    act(ON_CALL, { action: "reconcile", ref: checkout });
  });
  return {};
}

/** A commit names an image before its build has pushed it. */
export function imageNotPushed({ world, later, push }: Stage): Incident {
  const deployment = refTo(KINDS.Deployment, "payments-api", "api");
  const image = "registry.example.com/api:1.8.3";
  const note = `Failed to pull image "${image}": rpc error: code = NotFound desc = failed to resolve reference "${image}": not found`;
  push("Bump the payments API to 1.8.3");
  later(MINUTE, () => {
    rollOut(world, deployment, "1.8.3");
    const waiting = { reason: "ImagePullBackOff", message: `Back-off pulling image "${image}"` };
    breakPod(world, deployment, { image, state: { waiting } }, "Pending");
    record(world, podOf(deployment), "Warning", "Failed", note);
  });
  later(19 * MINUTE, () => recover(world, deployment));
  return {};
}

/** The tenant webhooks have no server for a while. */
export function webhookServerDown({ world, later }: Stage): Incident {
  crash(world, WEBHOOK_SERVER, 6);
  setServing(world, WEBHOOK_SERVER, false);
  later(14 * MINUTE, () => {
    recover(world, WEBHOOK_SERVER);
    setServing(world, WEBHOOK_SERVER, true);
  });
  return {};
}
