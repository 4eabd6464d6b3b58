import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type ControlPlane, startControlPlane } from "@/tests/support/control-plane";
import { artifact, buildFailed, gitRepository, kustomization, NEW } from "@/tests/support/manifests";
import { COMMAND, isolatedEnv, runSluice, startSluice } from "@/tests/support/sluice";

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane();
  await plane.apply(
    gitRepository("shop/repo", { status: { artifact: artifact(NEW) } }),
    kustomization("shop/web"),
  );
});
afterAll(() => plane.stop());

test("follows a revision through an outage of the API server, and ends when it is live", async () => {
  const args = [COMMAND, "wait", "bbbbbbb", "--kubeconfig", plane.kubeconfig, "-o", "json"];
  const child = spawn(process.execPath, args, { env: isolatedEnv() });
  onTestFinished(() => void child.kill());
  const ended = Promise.all([text(child.stdout), once(child, "close")]);
  let progress = "";
  child.stderr.on("data", (chunk) => (progress += chunk));
  await expect.poll(() => progress).toContain("waiting  Kustomization/shop/web");
  await plane.kill();
  await expect.poll(() => progress).toContain("cannot be reached");
  await plane.restart();
  await plane.apply(
    kustomization("shop/web", { status: { lastAppliedRevision: NEW, lastAttemptedRevision: NEW } }),
  );
  const [stdout, [code]] = await ended;
  expect([code, JSON.parse(stdout).outcome]).toEqual([0, "live"]);
});

test("through a server, exits 1 with the root cause, and 2 once that server is gone", async () => {
  await plane.apply(kustomization("shop/cart", { status: { ...buildFailed(), lastAttemptedRevision: NEW } }));
  const sluice = await startSluice(["--kubeconfig", plane.kubeconfig]);
  onTestFinished(() => void sluice.stop());
  const blocked = await runSluice(["wait", "bbbbbbb", "--server", sluice.url]);
  expect(blocked).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Build failed  Kustomization/shop/cart"),
  });
  await sluice.stop();
  expect(await runSluice(["wait", "bbbbbbb", "--server", sluice.url, "--timeout", "0"])).toMatchObject({
    code: 2,
    stdout: "",
  });
});
