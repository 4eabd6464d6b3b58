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
  url: string,
  headers: Record<string, string>,
  selector: string,
  text = "",
) {
  const runs = await repeat(5, async () => {
    const page = await openTab(browser, headers);
    await page.goto(url, { waitUntil: "commit" });
    const { sinceStart } = await whenPainted(page, selector, text);
    await sleep(WATCHED_FOR);
    const longest = Math.max(0, ...(await longTasksOf(page)));
    await page.close();
    return { sinceStart, longest };
  });
  const usable = median(runs.map((run) => run.sinceStart));
  const longest = Math.max(...runs.map((run) => run.longest));
  const slowest = duration(Math.max(...runs.map((run) => run.sinceStart)));
  const task = longest > 0 ? duration(longest) : "under 50 ms";
  return { usable, longest, text: `${duration(usable)} (slowest ${slowest}); longest task ${task}` };
}

type Timing = Awaited<ReturnType<typeof firstView>>;

const rowOf = (page: string, { usable, longest, text }: Timing, empty: Timing, most?: number): Row => ({
  measure: `First view of ${page}`,
  target: most ? `within ${most} times an empty page; no task over 200 ms` : "",
  measured: `${text}: ${(usable / empty.usable).toFixed(2)} times`,
  baseline: `an empty page ${empty.text}`,
  met: most ? usable <= most * empty.usable && longest <= 200 : undefined,
});

const CLUSTER_NAME = 'button[title="What Sluice has read"]';

export async function pages(lab: Lab): Promise<Row[]> {
  const sluice = await lab.startSluice();
  await sleep(RUNNING_AFTER);
  const all = lab.teams * FLUX_PER_TEAM;
  return withBrowser(async (browser) => {
    const layers = (headers: Record<string, string>) =>
      firstView(browser, `${sluice.url}/layers`, headers, ".react-flow__node");
    // The frame with nothing in it, until it shows the cluster's name.
    const empty = await firstView(browser, `${sluice.url}/empty`, EVERYTHING, CLUSTER_NAME, "test");
    return [
      rowOf("Triage", await firstView(browser, sluice.url, EVERYTHING, INBOX_ROW), empty, 1.5),
      rowOf(
        `Layers, ${number(Math.min(all, LAYERS_SIZE))} objects`,
        await layers(viewerHeaders("layers")),
        empty,
        2,
      ),
      rowOf(`Layers, ${number(all)} objects`, await layers(EVERYTHING), empty),
    ];
  }).finally(() => sluice.stop());
}
