import type { Page } from "@playwright/test";
import { textAt } from "@/lib/base/fields";
import { expect, expectAccessible, test, withCluster } from "@/tests/support/browser";
import { minimalCrd } from "@/tests/support/crds";
import { FluxStandIn } from "@/tests/support/flux-stand-in";
import { ask } from "@/tests/support/http";
import { failing, NEW } from "@/tests/support/manifests";
import { binding, FLUX_GROUPS } from "@/tests/support/rbac";
import { startSluice } from "@/tests/support/sluice";
import * as flux from "@/tests/support/manifests";

let controllers: FluxStandIn;

// Hooks run in the order given, and the stand-in must stop before its API server does.
test.afterAll(() => controllers?.stop());
const on = withCluster({ prepare: async (plane) => (controllers = new FluxStandIn(plane)) });

const openObject = (page: Page, id: string, url = on.sluice.url) => page.goto(`${url}/object?ref=${id}`);
const press = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).click();
const steps = (page: Page) => page.getByRole("list", { name: "Steps" }).getByRole("listitem");
const passesIn = (prefix: string) => controllers.passes.filter((id) => id.includes(`/${prefix}`));

/** A source and layers that read it, in a namespace of their own. */
function team(namespace: string, ...names: string[]) {
  return [
    flux.gitRepository(`${namespace}/repo`),
    ...names.map((name) => flux.kustomization(`${namespace}/${name}`)),
  ];
}

test("a broken Kustomization reaches Triage and Layers without a reload, and its fix runs from the page", async ({
  page,
  context,
}) => {
  const base = flux.kustomization("shop/base");
  const web = flux.kustomization("shop/web", { spec: { dependsOn: [{ name: "base" }] } });
  await on.plane.apply(team("shop"), base, web);
  await page.goto(`${on.sluice.url}/?namespace=shop`);
  await expect(page.getByText("No finding matches")).toBeVisible();
  const layers = await context.newPage();
  await layers.goto(`${on.sluice.url}/layers`);
  const node = layers.locator(".react-flow__node").getByRole("button", { name: /shop\/base\b/ });
  await expect(node).toHaveAccessibleName(/Ready/);

  await on.plane.patchStatus(base, failing("BuildFailed", "kustomize build failed: <b>bad</b> yaml"));
  await on.plane.patchStatus(web, failing("DependencyNotReady", "dependency 'shop/base' is not ready"));
  await expect(node).toHaveAccessibleName(/Failed/);
  await layers.close();
  await expect(page.getByRole("list", { name: "Root causes" }).getByRole("listitem")).toHaveText([
    /shop\/base/,
  ]);
  await expect(page.getByRole("list", { name: "From symptom to cause" }).getByRole("listitem")).toHaveText([
    /shop\/web.*is not ready/,
    /shop\/base.*Root cause.*<b>bad<\/b> yaml/,
  ]);
  await expect(page.getByRole("list", { name: "Blocked objects" })).toContainText("shop/web");
  await expectAccessible(page);

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await press(page, "Copy as Markdown");
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain(
      `\`flux -n shop reconcile kustomization base --kubeconfig=${on.plane.kubeconfig} --context=test\``,
    );

  controllers.heads.set("GitRepository/shop/repo", NEW);
  await press(page, "Run the fix…");
  await expect(steps(page).first()).toContainText("flux -n shop reconcile source git repo");
  expect(passesIn("shop")).toEqual([]);
  await press(page, /^Run \d steps/);
  await expect(page.getByRole("dialog")).toContainText("The revision moved");
  await on.plane.patchStatus(web, { conditions: [flux.ready()] });
  await press(page, "Done");
  await expect(page.getByText("This cause is gone")).toBeVisible();
});

test("alone, a reconcile changes nothing; the whole plan lands the commit past a parent that waits for its child", async ({
  page,
}) => {
  await on.plane.apply(
    team("order-platform", "teams"),
    team("order"),
    flux.kustomization("order/app", { parent: "order-platform/teams" }),
  );
  controllers.heads.set("GitRepository/order-platform/repo", NEW).set("GitRepository/order/repo", NEW);
  controllers.checking.add("Kustomization/order-platform/teams");
  await openObject(page, "Kustomization/order/app");

  await press(page, "Reconcile…");
  await press(page, "This object only");
  await press(page, "Run 1 step");
  await expect(page.getByRole("dialog")).toContainText(
    "The revision did not move: order/app is still at main@aaaaaaa.",
  );
  await press(page, "Done");

  await press(page, "Reconcile…");
  await expect(steps(page)).toHaveCount(4);
  await expectAccessible(page);
  await press(page, "Run 4 steps");
  await expect(page.getByRole("dialog")).toContainText("order/app went from main@aaaaaaa to main@bbbbbbb");
  await expect(steps(page).nth(1)).toContainText("Its health is not awaited");
  expect(passesIn("order").slice(1)).toEqual([
    "GitRepository/order-platform/repo",
    "GitRepository/order/repo",
    "Kustomization/order/app",
  ]);
  controllers.checking.clear();
});

test("a failed source stops the plan before the object", async ({ page }) => {
  await on.plane.apply(team("stop", "app"));
  controllers.failing.set("GitRepository/stop/repo", "authentication required");
  await openObject(page, "Kustomization/stop/app");
  await press(page, "Reconcile…");
  await press(page, "With its source");
  await press(page, "Run 2 steps");
  await expect(steps(page)).toHaveText([/authentication required.*Failed/, /Not run/]);
  await expect(page.getByRole("dialog")).toContainText("Stopped at a failure");
  expect(passesIn("stop")).toEqual(["GitRepository/stop/repo"]);
});

test("a fix pauses at a manual step in its middle, and goes on when told to", async ({ page }) => {
  const stuck = flux.stuckStatefulSet("store");
  await on.plane.apply(stuck);
  await page.goto(`${on.sluice.url}/?finding=image-pull:StatefulSet/store/db`);
  await press(page, "Run the fix…");
  await press(page, "Run 2 steps");
  await expect(page.getByRole("dialog")).toContainText(/Paused.*delete pod db-0/);
  expect(passesIn("store")).toEqual(["GitRepository/store/repo"]);
  await on.plane.delete(stuck.at(-1)!);
  await press(page, "Continue with 1 step");
  await expect(page.getByRole("dialog")).toContainText("Finished");
  expect(passesIn("store")).toEqual(["GitRepository/store/repo", "Kustomization/store/data"]);
  await on.plane.delete(stuck.at(-2)!);
});

test("a running plan survives Escape and Back, and can be stopped", async ({ page }) => {
  await on.plane.apply(team("slow", "app"));
  controllers.checking.add("Kustomization/slow/app");
  await page.goto(`${on.sluice.url}/objects?namespace=slow&kind=Kustomization`);
  await page.getByRole("link", { name: /app/ }).click();
  await press(page, "Reconcile…");
  await press(page, "Run 2 steps");
  await expect(steps(page)).toHaveText([/Done/, /Checking the health.*Running/]);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toContainText("Stop it to close");
  await page.goBack();
  await expect(page).toHaveURL(/objects\?/);
  await expect(steps(page)).toHaveText([/Done/, /Running/]);
  await press(page, "Stop");
  await expect(steps(page)).toHaveText([/Done/, /No result/]);
  await expect
    .poll(() => on.sluice.program.output)
    .toContain('"ref":"Kustomization/slow/app","outcome":"unconfirmed"');
  controllers.checking.clear();
});

test("suspend shows who and why and leaves an Event, and resume undoes it", async ({ page }) => {
  const app = flux.kustomization("pause/app", { parent: "pause/root" });
  await on.plane.apply(team("pause", "root"), app);
  const asParent = `${await on.plane.collectionPath(app, "pause")}/app?fieldManager=kustomize-controller`;
  await on.plane.request("PATCH", asParent, { spec: { suspend: false } });
  await openObject(page, "Kustomization/pause/app");
  await press(page, "Suspend…");
  await expect(steps(page)).toHaveText([
    /Git sets suspend: false, so Kustomization pause.root will undo this/,
  ]);
  await page.keyboard.type("database migration");
  await page.keyboard.press("Enter");
  await press(page, "Done");
  await expect(page.getByText("Suspended by admin: database migration. No change")).toBeVisible();
  expect((await on.plane.get(app))!.spec).toMatchObject({ suspend: true });
  await page.getByRole("tab", { name: "Events" }).click();
  await expect(page.getByRole("list", { name: "Events" })).toContainText(
    "suspended it through Sluice: database migration",
  );

  await press(page, "Resume…");
  await press(page, "Run 1 step");
  await press(page, "Done");
  await expect(page.getByText("It has applied main@aaaaaaa.")).toBeVisible();
  expect((await on.plane.get(app))!.spec).toMatchObject({ suspend: false });
});

test("a release with spent retries needs its reset, can be forced, and never shows its values", async ({
  page,
}) => {
  const status = { ...flux.RETRIES_SPENT, lastAttemptedRevision: "2.0.0" };
  await on.plane.apply(flux.helmRelease("helm/db", { spec: { values: { dsn: "s3cr3t" } }, status }));
  await openObject(page, "HelmRelease/helm/db");
  await press(page, "Reconcile…");
  await expect(steps(page)).toHaveText([/--reset/]);
  await page.getByLabel("Reset the failure counts").uncheck();
  await press(page, "Run 1 step");
  await expect(steps(page)).toHaveText([/Flux will not retry by itself/]);

  await press(page, "Plan again");
  await page.getByLabel("Reset the failure counts").check();
  await press(page, "Run 1 step");
  await expect(page.getByRole("dialog")).toContainText("helm/db went from 1.0.0 to 2.0.0");
  await press(page, "Done");

  await press(page, "Reconcile…");
  await page.getByLabel("Force an upgrade").check();
  await press(page, "Run 1 step");
  await expect(page.getByRole("dialog")).toContainText("now as Helm release 3");
  await press(page, "Done");
  await expectAccessible(page);

  await page.getByRole("tab", { name: "YAML" }).click();
  await expect(page.getByRole("region", { name: "YAML" })).toContainText('values: "[redacted]"');
  expect(await page.content()).not.toContain("s3cr3t");
});

test("a selection is suspended and resumed together, and survives a reload", async ({ page }) => {
  const objects = team("bulk", "one", "two", "other");
  const suspended = () =>
    Promise.all(
      objects.map(async (object) =>
        Boolean(((await on.plane.get(object))!.spec as { suspend?: boolean }).suspend),
      ),
    );
  await on.plane.apply(objects);
  await page.goto(`${on.sluice.url}/objects?namespace=bulk&kind=Kustomization`);
  await page.getByLabel("Select all 3 on this page").check();
  await page.getByLabel("Select Kustomization/bulk/other").uncheck();
  await expect(page).toHaveURL(/selected=[^,]+,[^,]+$/);
  await page.reload();
  await expect(page.getByLabel("Select Kustomization/bulk/two")).toBeChecked();
  await expectAccessible(page);

  await press(page, "Suspend…");
  await press(page, "Run 2 steps");
  await expect(page.getByRole("dialog")).toContainText("Suspended 2 objects.");
  expect(await suspended()).toEqual([false, true, true, false]);
  await press(page, "Done");
  controllers.failing.set("Kustomization/bulk/one", "bad indent");
  await press(page, "Resume…");
  await press(page, "Run 2 steps");
  await expect(steps(page)).toHaveText([/bad indent.*Resumed.*Reconcile failed/, /Resumed.*Reconciled/]);
  await expect(page.getByRole("dialog")).toContainText(
    "Resumed 2 objects: 1 is Ready and 1 failed to reconcile.",
  );
  expect(await suspended()).toEqual([false, false, false, false]);
});

test("behind SSO the API server decides who may act, and the Event names them", async ({ page }) => {
  const rule = (...verbs: string[]) => [
    { apiGroups: ["kustomize.toolkit.fluxcd.io"], resources: ["*"], verbs },
  ];
  await on.plane.apply(team("sso", "app"));
  await on.plane.grant("reader@example.com", rule("list"), "sso");
  await on.plane.grant("owner@example.com", rule("list", "patch"), "sso");
  const sluice = await startSluice(["--kubeconfig", on.plane.kubeconfig, "--auth", "proxy"]);
  try {
    const json = { action: "reconcile", ref: { kind: "Kustomization", namespace: "sso", name: "app" } };
    for (const [user, buttons, status] of [
      ["reader", 0, 403],
      ["owner", 1, 200],
    ] as const) {
      const headers = { "X-Forwarded-Email": `${user}@example.com` };
      await page.setExtraHTTPHeaders(headers);
      await openObject(page, "Kustomization/sso/app", sluice.url);
      await expect(page.getByText("It has applied")).toBeVisible();
      await expect(page.getByRole("button", { name: "Reconcile…" })).toHaveCount(buttons);
      const reply = await ask(sluice.url, "/api/v1/actions", { headers, json });
      expect([reply.status, reply.body.includes("You lack permission to patch")]).toEqual([
        status,
        status === 403,
      ]);
    }
    await expect
      .poll(async () =>
        (await on.plane.list({ apiVersion: "events.k8s.io/v1", kind: "Event" }, "sso")).map((event) =>
          textAt(event, "note"),
        ),
      )
      .toEqual(["owner@example.com requested a reconcile through Sluice"]);
  } finally {
    await page.close();
    await sluice.stop();
  }
});

test("a long pasted error finds its finding, which stays on screen and is copied with every victim", async ({
  page,
  context,
}) => {
  const error = (run: string) =>
    `kustomize build failed: ${"accumulating resources: ".repeat(30)}open /tmp/kustomization-${run}/paste/volume.yaml: no such file or directory`;
  const waiting = {
    spec: { dependsOn: [{ name: "base", namespace: "paste" }] },
    status: failing("DependencyNotReady", "dependency 'paste/base' is not ready"),
  };
  const victims = Array.from({ length: 52 }, (_, index) => flux.kustomization(`crowd/app-${index}`, waiting));
  await on.plane.apply(
    team("paste"),
    team("crowd"),
    victims,
    flux.kustomization("paste/base", { status: failing("BuildFailed", error("111")) }),
  );
  await page.goto(on.sluice.url);
  await page.getByLabel("Namespace").selectOption("crowd");
  await page.getByLabel("Filter findings").fill(`base False ${error("222")}`);
  await expect(page.getByRole("region", { name: "Inbox" })).toContainText(
    /most similar message.*paste\/base/,
  );
  await expect(page).toHaveURL(/finding=.*base/);

  await page.getByRole("article").getByRole("button", { name: "Next page" }).click();
  await expect(page.getByRole("list", { name: "Blocked objects" }).getByRole("listitem")).toHaveCount(2);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await press(page, "Copy as Markdown");
  await expect
    .poll(
      async () => (await page.evaluate(() => navigator.clipboard.readText())).match(/`crowd\/app-/g)?.length,
    )
    .toBe(52);

  await page.goto(`${on.sluice.url}/objects?namespace=crowd`);
  await page.getByLabel("Select all 53 on this page").check();
  await expect(page).toHaveURL(/selection=/);
  await page.getByRole("link", { name: "Triage" }).click();
  await expect(page.getByRole("article")).toBeVisible();
  await page.goBack();
  await expect(page.getByRole("group", { name: "Selection" })).toContainText("53 selected");
});

test("a finding that overtakes the one on screen does not replace it, and its age is never ahead", async ({
  page,
}) => {
  const ahead = {
    ...flux.condition("Ready", "False", "BuildFailed", "odd"),
    lastTransitionTime: new Date(Date.now() + 120_000).toISOString(),
  };
  await on.plane.apply(team("rank"), flux.kustomization("rank/lone", { status: { conditions: [ahead] } }));
  await page.goto(`${on.sluice.url}/?namespace=rank`);
  await expect(page).toHaveURL(/finding=.*lone/);
  await on.plane.apply(
    flux.kustomization("rank/base", { status: failing("BuildFailed", "worse") }),
    flux.kustomization("rank/web", { spec: { dependsOn: [{ name: "base" }] } }),
  );
  await expect(page.getByRole("list", { name: "Root causes" }).getByRole("button").first()).toContainText(
    "rank/base",
  );
  await expect(page.getByRole("article")).toContainText("rank/lone");
  await expect(page.getByRole("article")).not.toContainText(/Began in/);
});

test("YAML follows a change, and after a failed refresh says how old it is", async ({
  page,
  browserErrors,
}) => {
  browserErrors.allow(/502|403/);
  const app = flux.kustomization("fresh/app");
  await on.plane.apply(team("fresh"), app);
  await openObject(page, "Kustomization/fresh/app&tab=yaml");
  const yaml = page.getByRole("region", { name: "YAML" });
  await expect(page.getByText(/Read \d+s ago, with your rights/)).toBeVisible();
  await on.plane.patch(app, { spec: { suspend: true } });
  await expect(yaml).toContainText("suspend: true");

  // Without the stream, nothing but the button reads it again.
  await page.route("**/api/v1/stream?*", () => undefined);
  await page.reload();
  await expect(yaml).toBeVisible();
  const failWith = (status: number) =>
    page.route("**/api/v1/object/yaml?*", (route) =>
      route.fulfill({ status, json: { error: { message: `It answered ${status}.` } } }),
    );
  await failWith(502);
  await press(page, "Refresh");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    /Not refreshed: this was read \d+s ago.*It answered 502/,
  );
  await expect(yaml).toBeVisible();
  await expectAccessible(page);
  await failWith(403);
  await press(page, "Try again");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("You may not read this");
  await expect(yaml).toBeHidden();
});

test("what is read on demand is read as the viewer, follows a removed guard, and goes with a revoked right", async ({
  page,
  browserErrors,
}) => {
  browserErrors.allow(/40[34]/);
  const guard = (prune: string | null) => ({ annotations: { "kustomize.toolkit.fluxcd.io/prune": prune } });
  const metadata = {
    namespace: "own",
    name: "settings",
    labels: flux.ownedBy("own/app"),
    ...guard("disabled"),
  };
  const settings = { apiVersion: "v1", kind: "ConfigMap", metadata };
  const inventory = { entries: [{ id: "own_settings__ConfigMap", v: "v1" }] };
  const widget = (namespace: string) => ({
    apiVersion: "example.com/v1",
    kind: "Widget",
    metadata: { namespace, name: "gear" },
    status: failing("TurnFailed", "the gear is stuck"),
  });
  const right = binding("cluster-admin", "User/ann", "own");
  await on.plane.apply(
    minimalCrd("example.com/v1", "Widget"),
    team("own"),
    team("other", "app"),
    flux.kustomization("own/app", { status: { inventory } }),
    settings,
    widget("own"),
    widget("other"),
    right,
  );
  await on.plane.grant("ann", [{ apiGroups: FLUX_GROUPS, resources: ["*"], verbs: ["list"] }], "other");
  const { uid } = (await on.plane.get(widget("own")))!.metadata;
  const involvedObject = {
    apiVersion: "example.com/v1",
    kind: "Widget",
    namespace: "own",
    name: "gear",
    uid,
  };
  await on.plane.apply({
    apiVersion: "v1",
    kind: "Event",
    metadata: { namespace: "own", name: "jam" },
    involvedObject,
    type: "Warning",
    reason: "Jammed",
    message: "sand in the works",
  });

  const sluice = await startSluice(["--kubeconfig", on.plane.kubeconfig, "--auth", "proxy"]);
  try {
    const main = page.getByRole("main");
    await page.setExtraHTTPHeaders({ "X-Forwarded-Email": "ann" });
    await openObject(page, "Widget/own/gear", sluice.url);
    await expect(main).toContainText(
      /Sluice does not watch this kind.*Failed.*the gear is stuck.*Conditions/,
    );
    await page.getByRole("tab", { name: "Events" }).click();
    await expect(page.getByRole("list", { name: "Events" })).toContainText("sand in the works");
    await page.getByRole("tab", { name: "YAML" }).click();
    await expect(page.getByRole("region", { name: "YAML" })).toContainText("kind: Widget");
    await openObject(page, "Widget/own/spring", sluice.url);
    await expect(main).toContainText("It does not exist.");
    await openObject(page, "Widget/other/gear", sluice.url);
    await expect(main.getByRole("alert")).toContainText("You lack permission to get Widget other/gear");
    await expect(main).not.toContainText("stuck");

    await page.goto(`${sluice.url}/layers?focus=Kustomization/own/app&panel=inventory`);
    await expect(main).toContainText("Guarded · 1");
    await on.plane.patch(settings, { metadata: guard(null) });
    await expect(main).toContainText("No guard · 1");
    await page.getByRole("button", { name: /What if ConfigMap/ }).click();
    await expect(main).toContainText("from Git would delete 1 object");
    await on.plane.delete(right);
    await expect(main).not.toContainText("would delete");
  } finally {
    await page.close();
    await sluice.stop();
  }
});
