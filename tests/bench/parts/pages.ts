import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "@playwright/test";
import { FLUX_PER_TEAM } from "@/tests/bench/estate";
import { duration, median, number, repeat, type Row, say } from "@/tests/bench/figures";
import { EVERYTHING, type Lab, LAYERS_SIZE, RUNNING_AFTER, viewerHeaders } from "@/tests/bench/lab";
import { INBOX_ROW, longTasksOf, openTab, withBrowser } from "@/tests/bench/tab";

const ROUNDS = 5;
const WATCHED_FOR = 4000;
const CARD = ".react-flow__node [data-item]";

interface Visit {
  path: string;
  headers: Record<string, string>;
  /** The page counts as shown once this is painted. */
  selector: string;
}

/** The page for an unknown address: the whole frame and no screen. It is shown once it names the cluster. */
const EMPTY = {
  path: "/empty",
  headers: EVERYTHING,
  selector: 'button[title="What Sluice has read"] > .truncate:not(:empty)',
};

/** From navigation to the first row or card on screen. Long tasks count while it loads and then follows changes. */
async function firstView(browser: Browser, url: string, { path, headers, selector }: Visit) {
  const page = await openTab(browser, headers);
  // Asked from outside, the question would wait behind the page's own tasks.
  await page.addInitScript(`window.shown = whenPainted(${JSON.stringify(selector)}, "")`);
  await page.goto(url + path, { waitUntil: "commit" });
  const { sinceStart } = await page.evaluate<{ sinceStart: number }>("shown");
  await sleep(WATCHED_FOR);
  const longest = Math.max(0, ...(await longTasksOf(page)));
  await page.close();
  return { sinceStart, longest };
}

function timingOf(runs: Awaited<ReturnType<typeof firstView>>[]) {
  const usable = median(runs.map((run) => run.sinceStart));
  const longest = Math.max(...runs.map((run) => run.longest));
  const slowest = duration(Math.max(...runs.map((run) => run.sinceStart)));
  const task = longest > 0 ? duration(longest) : "under 50 ms";
  return { usable, longest, text: `${duration(usable)} (slowest ${slowest}); longest task ${task}` };
}

type Timing = ReturnType<typeof timingOf>;

const rowOf = (page: string, { usable, longest, text }: Timing, empty: Timing, most?: number): Row => ({
  measure: `First view of ${page}`,
  target: most ? `within ${most} times an empty page; no task over 200 ms` : "",
  measured: `${text}: ${(usable / empty.usable).toFixed(2)} times`,
  baseline: `an empty page ${empty.text}`,
  met: most ? usable <= most * empty.usable && longest <= 200 : undefined,
});

export async function pages(lab: Lab): Promise<Row[]> {
  const sluice = await lab.startSluice();
  await sleep(RUNNING_AFTER);
  const all = lab.teams * FLUX_PER_TEAM;
  const screens = [
    { name: "Triage", path: "/", headers: EVERYTHING, selector: INBOX_ROW, most: 1.5 },
    {
      name: `Layers, ${number(Math.min(all, LAYERS_SIZE))} objects`,
      path: "/layers",
      headers: viewerHeaders("layers"),
      selector: CARD,
      most: 2,
    },
    { name: `Layers, ${number(all)} objects`, path: "/layers", headers: EVERYTHING, selector: CARD },
  ];
  return withBrowser(async (browser) => {
    const visits = [EMPTY, ...screens];
    // The pages take turns in a changing order, so that neither a slow minute nor the page before falls on one alone.
    const rounds = await repeat(ROUNDS, async (round) => {
      const runs = [];
      for (const step of visits.keys()) {
        const at = (round + (round % 2 === 0 ? step : visits.length - step)) % visits.length;
        runs[at] = await firstView(browser, sluice.url, visits[at]!);
      }
      say(runs.map(({ sinceStart }) => duration(sinceStart)).join(", "));
      return runs;
    });
    const timing = (index: number) => timingOf(rounds.map((round) => round[index]!));
    return screens.map(({ name, most }, index) => rowOf(name, timing(index + 1), timing(0), most));
  }).finally(() => sluice.stop());
}
