import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { z } from "zod";
import { BadInput } from "@/lib/base/errors";
import { DAY, parseDuration, SECOND } from "@/lib/base/time";
import { type FleetReader, withReaders } from "@/server/cli/fleet";
import { EXIT, withHelp } from "@/server/cli/help";
import { printerOf, reportCommand } from "@/server/cli/report";
import { paint, writeText } from "@/server/cli/terminal";
import { Ancestry } from "./ancestry";
import { follow, mayEnd, type Outcome } from "./follow";
import { detailsAsText, progressWriter, verdictInWords } from "./text";
import { optionsOf, switchOption } from "@/server/flags";

const NOT_A_SPAN = "expected a length of time such as 90s or 10m, and at most 24h";

const options = z.object({
  timeout: z.string().default("10m").transform(parseDuration).pipe(z.number(NOT_A_SPAN).max(DAY, NOT_A_SPAN)),
  namespace: z.string().optional(),
  fetch: switchOption,
  output: z.string().optional(),
});

const EXITS: Record<Outcome, number> = { live: 0, blocked: 1, "timed-out": 1, unreadable: EXIT.badInput };

/** What has never answered is more often a wrong address than an outage, and is not worth the whole timeout. */
const FIRST_CONTACT = 20 * SECOND;

async function withClusters(giveUpAt: number, work: (fleet: FleetReader) => Promise<void>): Promise<void> {
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await withReaders(waitCommand, work);
    } catch (error) {
      if (!mayEnd(error) || Date.now() + SECOND >= giveUpAt) throw error;
      if (isFirst) writeText(process.stderr, `sluice: Trying again. ${error.message}`);
      await sleep(SECOND);
    }
  }
}

async function wait(text: string): Promise<void> {
  const { timeout, namespace, fetch, output } = optionsOf(waitCommand, options);
  const print = printerOf(waitCommand);
  if (!text.trim()) throw new BadInput("The revision is empty. Give a commit, a tag or a digest.");
  const startedAt = Date.now();
  const deadline = startedAt + timeout;
  const firstContactBy = Math.min(deadline, startedAt + FIRST_CONTACT);
  const ancestry = await Ancestry.of(text.trim(), process.cwd(), fetch);
  const progressOf = progressWriter(startedAt);

  await withClusters(firstContactBy, async ({ clusters }) => {
    const { outcome, looks } = await follow(clusters, {
      ancestry,
      namespace,
      deadline,
      firstContactBy,
      onLook(seen) {
        for (const line of progressOf(seen))
          writeText(output === "json" ? process.stderr : process.stdout, line);
      },
    });
    const message = verdictInWords(outcome, looks, ancestry);
    const replies = looks.flatMap(({ name, reply }) => (reply ? { ...reply, cluster: name } : []));
    const end = {
      revision: ancestry.revision,
      outcome,
      message,
      clusters: looks.map(({ name, state, reason, reply }) => ({
        name,
        state,
        reason,
        counts: reply?.counts,
      })),
      objects: replies.flatMap(({ cluster, objects }) =>
        objects.items.map((object) => ({ ...object, cluster })),
      ),
      findings: replies.flatMap(({ cluster, findings }) =>
        findings.map((finding) => ({ ...finding, clusters: [cluster] })),
      ),
      coverage: replies[0]?.coverage ?? [],
    };

    if (outcome !== "unreadable" || output === "json")
      await print(end, () => `\n${[...detailsAsText(looks), paint("bold", message)].join("\n\n")}`);
    if (outcome === "unreadable") writeText(process.stderr, `sluice: ${message}`);
    process.exitCode = EXITS[outcome];
  });
}

export const waitCommand: Command = reportCommand(
  "wait",
  "wait until a revision is live and healthy, or is blocked",
)
  .argument("<revision>", "a commit, a tag or an OCI digest; in a Git checkout, also a name such as HEAD")
  .option("--timeout <duration>", "how long to wait (default: 10m); 0 looks once")
  .option("-n, --namespace <name>", "only what is in this namespace, and what that applies")
  .option("--fetch", "run git fetch when a cluster has a commit that the checkout lacks")
  .action(wait);

withHelp(waitCommand, {
  examples: {
    "After a merge, in CI": "sluice wait HEAD --fetch --timeout 15m",
    "In every cluster that reads it": "sluice wait 7a47584 --all-contexts",
    "One team's part of a release, through a running Sluice":
      "sluice wait v1.4.0 -n shop --server https://sluice.example.com",
  },
  notes:
    "It follows the revision from its sources through Kustomizations to the HelmReleases and workloads that they apply. In a Git checkout, a later commit that contains it counts. It exits 2 when it cannot read what it is to judge.",
  failsWhen: "the revision is blocked, or the time runs out",
});
