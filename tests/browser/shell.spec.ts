import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test, withSluice } from "@/tests/support/browser";
import { freePort } from "@/tests/support/process";
import { startSluice } from "@/tests/support/sluice";

const on = withSluice("--demo", "--base-path", "/ops/sluice");
const header = (page: Page) => page.getByRole("banner");

async function visit(page: Page, path = "/") {
  await page.goto(on.sluice.url + path);
  await expect(header(page)).toContainText("Live");
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
}

async function drop(page: Page, name: string, content: string | Buffer) {
  const dataTransfer = await page.evaluateHandle(
    ({ name, base64 }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      return transfer;
    },
    { name, base64: Buffer.from(content).toString("base64") },
  );
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
}

for (const [path, own] of [
  ["/", ["finding", "findings"]],
  ["/?severity=critical", ["finding", "findings"]],
  ["/layers", ["layers/graph"]],
] as const) {
  test(`${path} asks for each of its views once, and for no other`, async ({ page }) => {
    const asked: string[] = [];
    page.on("request", (request) =>
      asked.push(...(/\/api\/v1\/([^?]+)/.exec(request.url())?.slice(1) ?? [])),
    );
    await visit(page, path);
    await expect(page.locator('link[rel="preload"][as="fetch"]')).toHaveCount(path.includes("?") ? 2 : 3);
    expect(asked.filter((view) => view !== "stream").sort()).toEqual([...own, "session", "summary"]);
  });
}

for (const [device, width] of [
  ["laptop", 1440],
  ["phone", 390],
] as const) {
  test(`every screen fits a ${device} and is accessible, light and dark`, async ({ page }) => {
    await page.setViewportSize({ width, height: 850 });
    for (const path of [
      "/",
      "/layers",
      "/tenants",
      "/operators",
      "/timeline",
      "/objects",
      "/object?ref=HelmRelease/platform-data/postgres-operator",
    ]) {
      await visit(page, path);
      await expect(page.getByText("This cluster is simulated")).toBeVisible();
      expect(await page.getByRole("main").evaluate((main) => main.scrollWidth - main.clientWidth), path).toBe(
        0,
      );
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        await expect(page.locator("html")).toHaveClass(colorScheme);
        // The theme changes nothing but colours.
        await expectAccessible(
          page,
          colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined,
        );
      }
    }
  });
}

test("the palette finds any object by keyboard alone", async ({ page }) => {
  await visit(page);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("claim ledger");
  await expect(page.getByRole("option")).toHaveText([/ledger-journal/]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/object\?ref=PersistentVolumeClaim\/payments-ledger\/ledger-journal$/);
});

test("what is typed before the palette has loaded is not lost", async ({ page }) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const own = await (await page.request.get(on.sluice.url)).text();
  await page.route("**/*.js", async (route) => {
    if (!own.includes(new URL(route.request().url()).pathname)) await released;
    await route.continue();
  });
  await visit(page);
  await page.keyboard.type("/postgres-");
  await expect(page.getByRole("dialog")).toBeHidden();
  release();
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.type("operator");
  await expect(page.getByRole("dialog").getByRole("combobox")).toHaveValue("postgres-operator");
});

test("the viewer's menu works by keyboard", async ({ page }) => {
  await visit(page);
  const trigger = header(page).getByRole("button", { name: "Snapshots and theme" });
  await trigger.press("Enter");
  await expect(page.getByRole("menuitem", { name: "Download a snapshot" })).toBeFocused();
  await expectAccessible(page);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page.locator("html")).toHaveClass("dark");
  await expect(page.getByRole("menu")).toBeHidden();
  await expect(trigger).toBeFocused();
});

test("a downloaded snapshot opens in the browser, with no request to the server", async ({ page }) => {
  await visit(page, "/objects");
  await page.getByRole("button", { name: "Snapshots and theme" }).click();
  const downloading = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Download a snapshot" }).click();
  const snapshot = readFileSync(await (await downloading).path(), "utf8");

  const calls: string[] = [];
  page.on(
    "request",
    (request) => (request.url().includes("/api/") || request.method() !== "GET") && calls.push(request.url()),
  );
  await drop(page, "incident.json", snapshot.replaceAll("postgres-operator", "only-in-the-file"));
  await expect(header(page)).toContainText("Snapshot");
  await expect(page.getByRole("main")).toContainText("only-in-the-file");
  await page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name: "Tenants" }).click();
  await expect(page.getByRole("main")).toContainText("vnamespace.kb.io");
  expect(calls).toEqual([]);

  await page.getByRole("button", { name: "Close snapshot" }).click();
  await expect(header(page)).toContainText("Live");
});

test("a link is followed although the first finding is chosen while its page is on the way", async ({
  page,
}) => {
  const hold = async (url: RegExp) => {
    const held = new AbortController();
    const released = once(held.signal, "abort");
    await page.route(url, (route) => released.then(() => route.continue()));
    return () => held.abort();
  };
  const [sendFindings, sendTenants] = [await hold(/v1\/(findings|stream)/), await hold(/tenants\?_rsc/)];
  await page.goto(on.sluice.url);
  await expect(header(page)).toContainText("Triage8");
  const asked = page.waitForRequest(/\/tenants\?_rsc/);
  await page.getByRole("navigation", { name: "Screens" }).getByRole("link", { name: "Tenants" }).click();
  await asked;
  sendFindings();
  await expect(page.getByRole("region", { name: "Details" })).toContainText("The fix, in this order");
  sendTenants();
  await expect(page.getByRole("main")).toContainText("vnamespace.kb.io");

  await page.goBack();
  await expect(page).toHaveURL(/finding=/);
});

test("Back names the first finding, although the list is fetched again before it is painted", async ({
  page,
}) => {
  // Nothing changes, so only the end of the fetch can draw the page again.
  const json = await on.sluice.api("findings");
  await page.route(/v1\/findings\?/, (route) => route.fulfill({ json }));
  await page.route(/v1\/stream/, () => undefined);
  // With no frame, the first visit names nothing.
  await page.addInitScript("window.requestAnimationFrame = () => 0");
  await page.goto(on.sluice.url);
  await page.getByRole("list", { name: "Root causes" }).waitFor();
  const screens = page.getByRole("navigation", { name: "Screens" });
  await screens.getByRole("link", { name: "Tenants" }).dispatchEvent("click");
  await expect(page.getByRole("main")).toContainText("vnamespace.kb.io");

  await page.evaluate("window.requestAnimationFrame = (draw) => setTimeout(draw, 500)");
  await page.goBack();
  await expect(page).toHaveURL(/finding=/);
});

test("a dropped archive opens without its broken file, and says what its input cannot show", async ({
  page,
}) => {
  const namespace = (uid: string) =>
    `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"kube-system","uid":"${uid}"}}`;
  const files = Object.entries({
    "prod.json": namespace("1"),
    "staging.json": namespace("2"),
    "broken.yaml": "a: *b",
  });
  const tar = await packTar(files.map(([name, body]) => ({ header: { name, size: body.length }, body })));
  await visit(page);
  await drop(page, "bundle.tar.gz", gzipSync(tar));
  const banners = page.getByRole("region", { name: "About this data" });
  await expect(banners).toContainText("Left out: bundle.tar.gz/broken.yaml, line 1");
  await expect(banners).toContainText("seem to come from different clusters");
  await expect(page.getByRole("main")).toContainText("No object here has a status");
});

test("with no Flux object, Objects lists the kinds that are not installed in one row", async ({ page }) => {
  const coverage = ["ImagePolicy", "ImageRepository", "ImageUpdateAutomation"].map((kind) => ({
    kind,
    group: "image.toolkit.fluxcd.io",
    state: "not-installed",
    reason: `The cluster does not serve ${kind}.`,
  }));
  const items = [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } }];
  const snapshot = {
    apiVersion: "sluice.dev/v1",
    kind: "Snapshot",
    takenAt: new Date(),
    cluster: "new",
    coverage,
    items,
  };
  await visit(page);
  await drop(page, "new.json", JSON.stringify(snapshot));
  await expect(header(page)).not.toContainText("Live");
  await page.getByRole("link", { name: "Objects" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "Not installed" })).toHaveText([
    "Not installedImageRepository, ImagePolicy, ImageUpdateAutomation",
  ]);
  // Too low for the list, which must then scroll by keyboard.
  await page.setViewportSize({ width: 390, height: 500 });
  await expectAccessible(page);
});

test("a dropped file that cannot be read names its line, and the live page stays", async ({ page }) => {
  await visit(page);
  await drop(page, "broken.yaml", "kind: Pod\nmetadata:\n  name: a\n b: c\n");
  await expect(page.getByRole("dialog")).toContainText("broken.yaml, line 4");
  await page.keyboard.press("Escape");
  await expect(header(page)).toContainText("Live");
});

test("a lost stream keeps the last data, shows its age, and reconnects", async ({ page, browserErrors }) => {
  browserErrors.allow(/net::ERR_/);
  await visit(page);
  await on.sluice.stop("SIGKILL");
  await expect(page.getByText(/This page was last current \d+s ago/)).toBeVisible();
  await expect(page.getByRole("main")).toContainText("postgres-operator");
  await on.sluice.restart();
  await expect(header(page)).toContainText("Live");
  await expect(page.getByText("last current")).toBeHidden();
});

test("a configured cluster that does not answer is an error, never the demo", async ({ page }) => {
  const kubeconfig = join(mkdtempSync(join(tmpdir(), "sluice-")), "config");
  const server = `https://127.0.0.1:${await freePort()}`;
  const config = {
    "current-context": "staging",
    contexts: [{ name: "staging", context: { cluster: "staging", user: "me" } }],
    clusters: [{ name: "staging", cluster: { server } }],
    users: [{ name: "me", user: { token: "unused" } }],
  };
  writeFileSync(kubeconfig, JSON.stringify({ apiVersion: "v1", kind: "Config", ...config }));
  const sluice = await startSluice([], { env: { KUBECONFIG: kubeconfig }, ready: false });
  try {
    await page.goto(sluice.url);
    await expect(page.getByRole("main")).toContainText("Sluice cannot read staging");
    await expect(page.getByRole("main")).toContainText(server);
    await expect(page.getByText("simulated")).toBeHidden();
    await expectAccessible(page);
  } finally {
    await page.close();
    await sluice.stop();
  }
});
