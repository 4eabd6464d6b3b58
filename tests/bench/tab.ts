import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "@/tests/support/chromium";

export const INBOX_ROW = '[aria-label="Root causes"] button';

export async function withBrowser<Result>(work: (browser: Browser) => Promise<Result>) {
  const browser = await chromium.launch({ executablePath: await findChromium(), args: CHROMIUM_FLAGS });
  try {
    return await work(browser);
  } finally {
    await browser.close();
  }
}

// Text and not a function, since the TypeScript loader adds helpers to functions that the page does not have.
const INSTRUMENTS = `
  window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration)))
    .observe({ type: "longtask", buffered: true });
  window.whenPainted = (selector, text) => new Promise((resolve) => {
    const observer = new MutationObserver(check);
    observer.observe(document, { childList: true, subtree: true, characterData: true });
    check();
    function check() {
      if (![...document.querySelectorAll(selector)].some((one) => one.textContent.includes(text))) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve({ at: Date.now(), sinceStart: performance.now() })));
    }
  });`;

// A new profile opens a new window, which is not the page's cost.
const WINDOW_SETTLES = 2000;

/** A new profile, so nothing is cached. */
export async function openTab(browser: Browser, headers: Record<string, string>) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, extraHTTPHeaders: headers });
  page.setDefaultTimeout(120_000);
  await page.addInitScript(INSTRUMENTS);
  await sleep(WINDOW_SETTLES);
  return page;
}

/** Resolves after the first frame in which such an element holds the text. */
export function whenPainted(page: Page, selector: string, text = "") {
  return page.evaluate<{ at: number; sinceStart: number }>(
    `whenPainted(...${JSON.stringify([selector, text])})`,
  );
}

export const longTasksOf = (page: Page) => page.evaluate<number[]>("longTasks");
