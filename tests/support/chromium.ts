import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { withLock } from "./lock";
import { cacheFolder, onPath, ROOT, runInstaller } from "./tools";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

const DISABLED_FEATURES = [
  // Each new window would else spend seconds on drawing controls that nobody sees.
  ...[
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "PreloadTopChromeWebUI",
    "InitialWebUI",
  ],
  // This list replaces Playwright's own. These keep its input and screenshots reliable, and Chromium off the network.
  ...[
    "PaintHolding",
    "DestroyProfileOnBrowserClose",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "HttpsUpgrades",
  ],
  ...[
    "MediaRouter",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "PreconnectToSearch",
    "AimEnabled",
    "LensOverlay",
  ],
];

export const CHROMIUM_FLAGS = [
  `--disable-features=${DISABLED_FEATURES.join()}`,
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];

function installedChromium() {
  return [...NAMES.map((name) => onPath(name)), chromium.executablePath()].find(
    (file) => file && existsSync(file),
  );
}

function install() {
  if (process.getuid?.() === 0 && onPath("apt-get")) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    try {
      runInstaller("apt-get", ["update", "-qq"], env);
      runInstaller("apt-get", ["install", "-y", "-qq", "--no-install-recommends", "chromium"], env);
      return;
    } catch {
      // Not every distribution packages it; Playwright's own build may still be within reach.
    }
  }
  runInstaller(process.execPath, [join(ROOT, "node_modules/playwright/cli.js"), "install", "chromium"]);
}

/** From `CHROMIUM_PATH`, PATH or Playwright's cache; else it is installed. */
export async function findChromium() {
  const given = process.env.CHROMIUM_PATH;
  if (given && !existsSync(given)) throw new Error(`CHROMIUM_PATH names ${given}, which does not exist.`);
  return (
    given ??
    installedChromium() ??
    withLock(join(cacheFolder(), "chromium.lock"), async () => {
      let failure = "it is still not on PATH";
      try {
        if (!installedChromium()) install();
      } catch (error) {
        failure = (error as Error).message;
      }
      const installed = installedChromium();
      if (installed) return installed;
      throw new Error(
        `The tests need Chromium and could not install it (${failure}). Put it on PATH or set CHROMIUM_PATH.`,
      );
    })
  );
}
