// `npm run pictures`: retakes every picture of the manual on the demo, by following docs/first-incident.md.
import { readdirSync, readFileSync } from "node:fs";
import { chromium, expect as baseExpect } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "../support/chromium";
import { startSluice } from "../support/sluice";
import { dump } from "js-yaml";

const expect = baseExpect.configure({ timeout: 90_000 });
// The graph's camera moves, and dialogs fade in.
const SETTLE = 1500;

const sluice = await startSluice(["--demo"], { demoDay: true });
const browser = await chromium.launch({ executablePath: await findChromium(), args: CHROMIUM_FLAGS });
const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, timezoneId: "UTC" });
page.setDefaultTimeout(90_000);

const taken = new Set<string>();
const press = (name: string | RegExp) => page.getByRole("button", { name }).first().click();
const follow = (name: string) => page.getByRole("link", { name }).first().click();

/** Once the page shows this text, and nothing on it is loading. */
async function take(name: string, text: string | RegExp) {
  await expect(page.locator("body")).toContainText(text);
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await page.mouse.move(0, 0);
  await page.waitForTimeout(SETTLE);
  await page.screenshot({ path: `docs/images/${name}.png` });
  taken.add(name);
  console.log(`docs/images/${name}.png`);
}

/** What one layer applies, as if a commit had dropped its volume claim. */
async function ordersWithoutClaim() {
  const { items } = await sluice.api("snapshot");
  const kept = items.filter(
    ({ kind, metadata }) =>
      kind !== "PersistentVolumeClaim" &&
      metadata.labels?.["kustomize.toolkit.fluxcd.io/name"] === "shop-orders",
  );
  return kept
    .map(({ apiVersion, kind, metadata: { namespace, name, labels }, spec }) =>
      dump({ apiVersion, kind, metadata: { namespace, name, labels }, spec }),
    )
    .join("---\n");
}

async function otherScreens() {
  await page.goto(`${sluice.url}/tenants`);
  await take("tenants", "webhooks enforcing");
  await page.goto(`${sluice.url}/operators`);
  await take("operators", "Reported");

  await page.goto(`${sluice.url}/layers`);
  await press("Preview");
  await page.getByLabel("Rendered manifests").fill(await ordersWithoutClaim());
  await page.getByRole("complementary").getByRole("button", { name: "Preview", exact: true }).click();
  await take("preview", "Merging this loses data");

  const fleet = await startSluice(["--demo-fleet"]);
  try {
    await page.goto(fleet.url);
    await page.getByRole("list", { name: "Root causes" }).getByText("Same host").click();
    await take("fleet", "One cause in 2 clusters");
    await page.goto(`${fleet.url}/fleet?tab=versions`);
    await take("versions", "apps differ");
  } finally {
    await fleet.stop();
  }
}

async function firstIncident() {
  await page.goto(sluice.url);
  await page
    .getByPlaceholder("Filter findings")
    .fill("dependency 'payments-ledger/payments-ledger' is not ready");
  await expect(page.getByRole("list", { name: "Root causes" }).getByRole("button")).toHaveText([
    /Helm hook failed/,
  ]);
  await page.goto(sluice.url);
  await take("triage", "Run the fix");
  await follow("Show in Layers");
  await take("layers", "Wave 3");
  await page.goBack();
  await press("Run the fix…");
  await take("plan", /Run \d steps/);
  await press(/^Run \d steps/);
  await press("Done");
  await follow("Open its incident");
  await take("timeline", "Shortly before it ended");
  await follow("See it as it was");
  await take("rewind", "Actions are off in the past");
}

try {
  // The incidents wait for the demo's day to be recorded.
  await sluice.api("incidents");
  // The walkthrough changes the demo, so it comes last.
  await otherScreens();
  await firstIncident();
} finally {
  await browser.close();
  await sluice.stop();
}

const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith(".md"),
);
const shown = pages.flatMap(
  (path) => readFileSync(path, "utf8").match(/(?<=images\/)[\w-]+(?=\.png)/g) ?? [],
);
const missed = shown.filter((name) => !taken.has(name));
if (missed.length > 0)
  throw new Error(`The manual shows pictures that this script does not take: ${missed.join(", ")}.`);
