import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "@playwright/test";
import { FLUX_PER_TEAM } from "@/tests/bench/estate";
import { duration, median, number, repeat, type Row } from "@/tests/bench/figures";
import { EVERYTHING, type Lab, LAYERS_SIZE, RUNNING_AFTER, viewerHeaders } from "@/tests/bench/lab";
import { INBOX_ROW, longTasksOf, openTab, whenPainted, withBrowser } from "@/tests/bench/tab";

const WATCHED_FOR = 4000;

/** From navigation to the first row or node on screen. Long tasks count while it loads and then follows changes. */
async function firstView(
  browser: Browser,
  measure: string,
  url: string,
  headers: Record<string, string>,
  selector: string,
) {
  const runs = await repeat(5, async () => {
    const page = await openTab(browser, headers);
    await page.goto(url, { waitUntil: "commit" });
    const { sinceStart } = await whenPainted(page, selector);
    await sleep(WATCHED_FOR);
    const longest = Math.max(0, ...(await longTasksOf(page)));
    await page.close();
    return { sinceStart, longest };
  });
  const usable = median(runs.map((run) => run.sinceStart));
  const longest = Math.max(...runs.map((run) => run.longest));
  return {
    measure,
    target: "usable in 1 s; no task over 200 ms",
    measured: `${duration(usable)} (slowest ${duration(Math.max(...runs.map((run) => run.sinceStart)))}); longest task ${longest > 0 ? duration(longest) : "under 50 ms"}`,
    met: usable <= 1000 && longest <= 200,
  };
}

export async function pages(lab: Lab): Promise<Row[]> {
  const sluice = await lab.startSluice();
  await sleep(RUNNING_AFTER);
  const all = lab.teams * FLUX_PER_TEAM;
  const layers = (browser: Browser, size: number, headers: Record<string, string>) =>
    firstView(
      browser,
      `First view of Layers, ${number(size)} objects`,
      `${sluice.url}/layers`,
      headers,
      ".react-flow__node",
    );
  return withBrowser(async (browser) => [
    await firstView(browser, "First view of Triage", sluice.url, EVERYTHING, INBOX_ROW),
    await layers(browser, Math.min(all, LAYERS_SIZE), viewerHeaders("layers")),
    { ...(await layers(browser, all, EVERYTHING)), target: "", met: undefined },
  ]).finally(() => sluice.stop());
}
