// The three rows that need a crowd: latency, load on the API server, and memory.
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { refId } from "@/lib/store/ref";
import { crowdOn, listenTo, LOST_AFTER, memoryRow, residentMegabytes, spread } from "@/tests/bench/crowd";
import { buildFailure, PROBE } from "@/tests/bench/estate";
import { duration, number, percentile, type Row, say } from "@/tests/bench/figures";
import { EVERYTHING, type Lab, SCOPES, viewerHeaders } from "@/tests/bench/lab";
import { Listener } from "@/tests/bench/listener";
import { INBOX_ROW, openTab, whenPainted, withBrowser } from "@/tests/bench/tab";
import { condition } from "@/tests/support/manifests";
import type { Sluice } from "@/tests/support/sluice";

const VIEWERS = 200;

/** A watch that ends is started again, so those open at once are what compares. */
function loadSince(lab: Lab, start: number) {
  const entries = lab.audit().slice(start);
  const ended = entries.filter(({ stage }) => stage === "ResponseComplete");
  const endedIds = new Set(ended.map(({ auditID }) => auditID));
  return {
    eventLists: ended.filter(({ verb, objectRef }) => verb === "list" && objectRef?.resource === "events")
      .length,
    lists: ended.filter(({ verb }) => verb === "list").length,
    watches: entries.filter(({ verb, auditID }) => verb === "watch" && !endedIds.has(auditID)).length,
    reviews: ended.filter(({ objectRef }) => objectRef?.resource.endsWith("reviews")).length,
  };
}

async function bareWatch({ plane }: Lab) {
  const path = await plane.collectionPath(PROBE, PROBE.metadata.namespace);
  return new Listener(() => plane.open("GET", `${path}?watch=true&resourceVersion=0`)).connect();
}

async function probe(lab: Lab, page: Page, bare: Listener, crowd: Listener[], text: string) {
  const painted = whenPainted(page, INBOX_ROW, text).then(({ at }) => at);
  // Once this has been answered, the page is watching.
  await page.evaluate("0");
  const arrivals = [painted, bare.hears(text), ...crowd.map((viewer) => viewer.hears(text))];
  const written = Date.now();
  await lab.plane.patchStatus(PROBE, buildFailure(text));
  const tooLate = sleep(LOST_AFTER, Infinity, { ref: false });
  const heard = await Promise.all(arrivals.map((arrival) => Promise.race([arrival, tooLate])));
  const [pixel, watch, ...streams] = heard.map((at) => at - written);
  if (heard.includes(Infinity)) {
    say(
      `${text}: pixel ${pixel} ms, bare watch ${watch} ms, ${streams.filter((time) => time === Infinity).length} streams missed it`,
    );
  }
  return { pixel: pixel!, watch: watch!, streams };
}

const REPOSITORY = {
  apiVersion: "source.toolkit.fluxcd.io/v1",
  kind: "GitRepository",
  namespace: "shared",
  name: "repo",
};

/** Ready stays True and only its message changes, which Sluice takes for routine. */
async function routineWrites(lab: Lab, follower: Listener, until: number) {
  const delays: number[] = [];
  for (; Date.now() < until; await sleep(4000 + Math.random() * 1000)) {
    const text = `routine-${delays.length}-end`;
    const heard = Promise.race([follower.hears(text), sleep(LOST_AFTER, Infinity, { ref: false })]);
    const written = Date.now();
    await lab.plane.patchStatus(REPOSITORY, { conditions: [condition("Ready", "True", "Succeeded", text)] });
    delays.push((await heard) - written);
  }
  return delays;
}

/** Seconds that the main thread has run, and has waited for a core. Linux alone keeps these. */
function schedulingOf({ program }: Sluice) {
  const file = `/proc/${program.child.pid}/schedstat`;
  return existsSync(file)
    ? readFileSync(file, "utf8")
        .split(" ")
        .slice(0, 2)
        .map((time) => Number(time) / 1e9)
    : [];
}

function latencyRow(probes: Awaited<ReturnType<typeof probe>>[]): Row {
  const [pixels, watches] = [probes.map(({ pixel }) => pixel), probes.map(({ watch }) => watch)];
  const streams = probes.flatMap((one) => one.streams);
  const lost = probes.filter((one) => [one.pixel, ...one.streams].includes(Infinity)).length;
  return {
    measure: `Status write to changed pixel, ${VIEWERS} viewers in ${SCOPES} scopes`,
    target: "p95 within 250 ms of a bare watch",
    measured: `${spread(pixels)}; to the other streams ${spread(streams)} (${number(probes.length)} writes, ${lost} not seen by all within ${duration(LOST_AFTER)})`,
    baseline: `bare watch ${spread(watches)}`,
    met: Math.max(percentile(pixels, 0.95), percentile(streams, 0.95)) - percentile(watches, 0.95) <= 250,
  };
}

export async function viewers(lab: Lab, seconds: number): Promise<Row[]> {
  const auditStart = lab.audit().length;
  const sluice = await lab.startSluice();
  const memory: number[] = [];
  const listeners: Listener[] = [];
  let sampler: NodeJS.Timeout | undefined;
  try {
    return await withBrowser(async (browser) => {
      const page = await openTab(browser, EVERYTHING);
      let streamUrl = "";
      page.on(
        "request",
        (request) => request.url().includes("/api/v1/stream") && (streamUrl = request.url()),
      );
      await page.goto(sluice.url);
      await whenPainted(page, INBOX_ROW);
      // Larger failures may come first, and this brings its row on screen.
      await page.locator(INBOX_ROW).filter({ hasText: "shared/platform" }).first().click();
      await sleep(5000);
      const alone = loadSince(lab, auditStart);

      const crowd = await crowdOn(streamUrl, VIEWERS - 1, SCOPES);
      const bare = await bareWatch(lab);
      const view = encodeURIComponent(`object?ref=${refId(REPOSITORY)}`);
      const follower = await listenTo(`${sluice.url}/api/v1/stream?view=${view}`, viewerHeaders("scope-10"));
      listeners.push(bare, follower, ...crowd);
      await sleep(3000);
      const joined = loadSince(lab, auditStart);
      const received = () => crowd.reduce((sum, { bytes }) => sum + bytes, 0);
      const receivedBefore = received();
      say(`${VIEWERS} viewers are connected; soaking for ${seconds} s`);
      sampler = setInterval(() => void residentMegabytes(sluice).then((size) => memory.push(size)), 1000);
      const scheduledBefore = schedulingOf(sluice);
      const end = Date.now() + seconds * 1000;
      const routine = routineWrites(lab, follower, end);
      const probes = [];
      for (; Date.now() < end; await sleep(250 + Math.random() * 500)) {
        probes.push(await probe(lab, page, bare, crowd, `probe-${probes.length}-end`));
      }

      const [running, waiting] = schedulingOf(sluice).map(
        (time, index) => `${number((100 * (time - scheduledBefore[index]!)) / seconds)}%`,
      );
      const crowded = loadSince(lab, auditStart);
      const perSecond = (amount: number) => (amount / seconds).toFixed(1);
      return [
        latencyRow(probes),
        { measure: "A routine write to a stream, meanwhile", target: "", measured: spread(await routine) },
        {
          measure: "Sluice's main thread, meanwhile",
          target: "",
          measured: running
            ? `ran ${running} of the time, and waited for a core ${waiting}`
            : "known only on Linux",
        },
        {
          measure: `Requests to the API server, ${VIEWERS} viewers`,
          target: "the same lists and watches as with one",
          measured: `${crowded.lists} list pages since the start (${crowded.eventLists} of Events), ${crowded.watches} open watches; ${number(joined.reviews - alone.reviews)} access reviews to join, then ${perSecond(crowded.reviews - joined.reviews)} a second`,
          baseline: `one viewer: ${alone.lists} list pages (${alone.eventLists} of Events), ${alone.watches} watches, ${alone.reviews} reviews`,
          met: crowded.lists === alone.lists && crowded.watches <= alone.watches,
        },
        {
          measure: "Sent to each viewer",
          target: "",
          measured: `${perSecond((received() - receivedBefore) / crowd.length / 1024)} KB a second; ${crowd.reduce((sum, { reconnections }) => sum + reconnections, 0)} reconnections in all`,
        },
        memoryRow(memory, seconds, 400),
      ];
    });
  } finally {
    clearInterval(sampler);
    for (const listener of listeners) listener.close();
    await sluice.stop();
    for (const line of sluice.program.output.match(/^\{"level":[45]0.*/gm)?.slice(0, 20) ?? []) say(line);
  }
}
