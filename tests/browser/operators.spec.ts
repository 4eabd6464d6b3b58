import type { Page } from "@playwright/test";
import { expect, expectAccessible, test, withCluster } from "@/tests/support/browser";
import { minimalCrd } from "@/tests/support/crds";
import { EVENT } from "@/tests/support/manifests";
import { APP, app, databaseEvent, katalog, lease, runtime, TO_ORDERS } from "@/tests/support/operators";

const KATALOG = katalog({
  events: {
    dbReady: {
      reason: "DatabaseReady",
      type: "Normal",
      ...TO_ORDERS,
      enqueueGate: { when: [{ field: "{{ .events.dbReady.regarding.name }}", prefix: "orders" }] },
    },
    renewed: { reason: "Renewed" },
  },
  preReconcile: { enqueueGate: { when: [{ field: "spec.active", equals: "true" }] } },
});

const on = withCluster({
  flux: false,
  crds: [minimalCrd(APP.apiVersion, APP.kind)],
  prepare: (plane) =>
    plane.apply(
      // Only the runtime's volume leads to a ConfigMap of this name.
      { ...KATALOG, metadata: { ...KATALOG.metadata, name: "settings" } },
      runtime({ configMapName: "settings" }),
      lease(),
      app("shop/orders", { active: true }),
      app("blog/site", { active: false }),
      databaseEvent("shop/earlier", { reason: "Renewed" }),
    ),
});

const rowsOf = (page: Page) => page.getByRole("list", { name: "Feed" }).locator("> li");

test("follows an Event as it is created, repeated and deleted", async ({ page }) => {
  await page.goto(`${on.sluice.url}/operators?declaration=dbReady`);
  await expect(page.getByText("Nothing kept fits these filters")).toBeVisible();
  const rows = rowsOf(page);
  const event = databaseEvent("shop/orders-db.1");

  await on.plane.apply(event);
  await expect(rows).toHaveText([/DatabaseReady created.*dbReady.*shop\/orders.*Reconcile/]);

  await page.getByRole("button", { name: "Pause" }).click();
  await on.plane.patch(event, {
    series: { count: 2, lastObservedTime: new Date().toISOString().replace("Z", "000Z") },
  });
  // Now and then the API server writes an Event of its own as it starts, about its Service's address.
  const seen = 3 + (await on.plane.list(EVENT, "default")).length;
  await expect(page.getByRole("listitem", { name: "Match", exact: true })).toContainText(`3 of ${seen} seen`);
  await expect(rows).toHaveCount(1);
  await page.getByRole("button", { name: "Resume" }).click();
  await expect(rows).toHaveText([/repeated/, /created/]);

  await on.plane.patch(app("shop/orders"), { spec: { active: false } });
  await expect
    .poll(async () => (await on.sluice.api("operators")).operators[0].pipelines.primary.outcomes)
    .toEqual({ "dropped-at-enqueue-gate": 1 });
  await on.plane.delete(event);
  await expect(rows).toHaveText([
    /deleted.*As documented.*Dropped at enqueue gate.*As it runs.*Reconcile/,
    /repeated/,
    /created/,
  ]);
  await expectAccessible(page);

  await rows.first().getByRole("button").press("Enter");
  await expect(page).toHaveURL(/trace=/);
  await page.reload();
  const trace = page.getByRole("dialog", { name: "DatabaseReady deleted" });
  await expect(trace.getByRole("list", { name: "Fields compared" })).toContainText(
    /reason\s*is DatabaseReady\s*must be DatabaseReady/,
  );
  await expect(trace.getByRole("list", { name: "Routes tried" })).toContainText(
    "keyFrom fixes the key as shop/orders",
  );
  await expect(trace.getByRole("group", { name: "events.dbReady.enqueueGate" }).first()).toContainText(
    /is orders-db\s*must start with orders/,
  );
  await expect(trace.getByRole("group", { name: "preReconcile.enqueueGate" })).toContainText(
    /Fails.*is false\s*must be true/,
  );
  await expect(trace).toContainText("the runtime skips it");
  await expect(trace.getByRole("region", { name: "Event context" })).toContainText('"name": "orders-db.1"');
  await expectAccessible(page);

  await trace.getByRole("button", { name: "All about this CR" }).click();
  await expect(page.getByRole("list", { name: "Triggers for this key" })).toContainText(
    "DatabaseReady deleted",
  );
  await expectAccessible(page);
});

test("marks an earlier Event, unfolds its broadcast, and names a near miss", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto(`${on.sluice.url}/operators?q=Renewed`);
  await expect(rowsOf(page)).toHaveText([/before watching/]);
  await page.getByRole("button", { name: "broadcast to 2 keys" }).click();
  await expect(page.getByRole("list", { name: "Keys" }).getByRole("listitem")).toHaveText([
    /blog\/site.*Dropped/,
    /shop\/orders.*Reconcile/,
  ]);

  await page.getByRole("button", { name: /nearly matched/ }).click();
  await on.plane.apply(databaseEvent("shop/warning", { type: "Warning" }));
  await expect(rowsOf(page)).toHaveText([/Near miss.*type is Warning, not Normal/]);
  await expectAccessible(page);
});

test("composes an Event without writing it, and says what it cannot read of the runtime", async ({
  page,
  browserErrors,
}) => {
  browserErrors.allow(/400/);
  await page.goto(`${on.sluice.url}/operators?tab=queues`);
  await expect(page.getByText("The runtime may not watch Events")).toBeVisible();
  await expect(page.getByRole("tabpanel")).toContainText(/No figures.*orkestra-runtime-0/);
  await page.getByRole("tab", { name: "Declarations" }).click();
  await expectAccessible(page);

  const before = await on.plane.list(EVENT);
  await page.getByRole("button", { name: "Compose an Event for dbReady" }).click();
  const sheet = page.getByRole("dialog");
  const text = sheet.getByRole("textbox");
  await text.fill((await text.inputValue()).replace("name: example", "name: cart-db"));
  await sheet.getByRole("button", { name: "Trace it" }).click();
  await expect(sheet).toContainText(/Dropped at enqueue gate: shop\/orders.*is "cart-db"/);
  await expectAccessible(page);
  expect(await on.plane.list(EVENT)).toEqual(before);

  await page.keyboard.press("Escape");
  await expect(sheet).toBeHidden();
  await page.getByRole("button", { name: "Compose an Event", exact: true }).click();
  await expect(text).toHaveValue(/name: cart-db/);
  await expect(sheet).toContainText("Dropped at enqueue gate");
  await sheet.getByRole("button", { name: "Start over" }).click();
  await expect(text).toHaveValue(/name: example/);

  await text.fill("reason: [");
  await sheet.getByRole("button", { name: "Trace it" }).click();
  await expect(sheet.getByRole("alert")).toContainText("The Event, line");
});

test("Back returns to a trace, also one that the server has forgotten", async ({ page }) => {
  await on.plane.apply(databaseEvent("shop/back", { note: "for going back" }));
  await page.goto(`${on.sluice.url}/operators?q=going`);
  await rowsOf(page).getByRole("button").first().click();
  const sheet = page.getByRole("dialog");
  await sheet.getByRole("button", { name: "All about this CR" }).click();
  await expect(page).toHaveURL(/why=/);
  await page.route("**/api/v1/operators/trace?*", (route) => route.fulfill({ status: 404 }));
  await page.goBack();
  await expect(sheet).toContainText(/Note\s*for going back[^]*Predicted by Sluice/);
  await page.goBack();
  await expect(sheet).toBeHidden();
  await expect(rowsOf(page)).toHaveCount(1);
});

test("a queue's chart has a scale, times, and each sample's value under the pointer or the keys", async ({
  page,
}) => {
  const samples = [3, 40, 7].map((depth, index) => ({ id: `2026-12-01T12:00:${index}0Z`, depth }));
  const owner = { id: "a", name: "App", queues: [{ id: "app", limit: 50, samples }] };
  // Never answered. One that ended would bring a banner, which moves the chart from under the pointer.
  await page.route("**/api/v1/stream?*", () => undefined);
  await page.route("**/api/v1/operators/queues*", (route) =>
    route.fulfill({
      json: { operators: [owner], controllers: [], interval: 10_000, window: 60_000, coverage: [] },
    }),
  );
  await page.goto(`${on.sluice.url}/operators?tab=queues`);
  const queue = page.getByRole("group", { name: "Queue app" });
  const chart = queue.getByRole("slider", { name: "Depth over time" });
  await expect(chart.locator("..")).toHaveText(/^50\s*0\s*11:59:30\s*12:00:20 UTC$/);
  const { width } = (await chart.boundingBox())!;
  await chart.hover({ position: { x: width * 0.75, y: 10 } });
  await expect(chart).toHaveText("12:00:10 · 40 of 50");
  await chart.press("ArrowLeft");
  await expect(chart).toHaveText("12:00:00 · 3 of 50");
  await expectAccessible(page);
});
