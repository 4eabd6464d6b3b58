import type { Command } from "commander";
import { z } from "zod";
import type { CommitReply } from "@/lib/api/layers/commit";
import { commitSummary } from "@/lib/api/layers/commit-summary";
import type { LayersReply } from "@/lib/api/layers/estate";
import type { OrderReply } from "@/lib/api/layers/order";
import { whyGraphIsPartial } from "@/lib/api/layers/partial";
import { UNPAGED } from "@/lib/api/params";
import { groupBy } from "@/lib/base/collections";
import { count, listInWords } from "@/lib/base/words";
import { isLayerId } from "@/lib/flux/graph/node";
import { shortRevision } from "@/lib/flux/revision";
import { refId, refName } from "@/lib/store/ref";
import { report, reportCommand } from "@/server/cli/report";
import { paint, type Style, table } from "@/server/cli/terminal";
import { optionsOf } from "@/server/flags";
import { withHelp } from "@/server/cli/help";

const STATE_STYLES: Partial<Record<string, Style>> = {
  stalled: "red",
  failed: "red",
  waiting: "yellow",
  suspended: "yellow",
  ready: "green",
};

function layersTable({ nodes, edges }: LayersReply): string {
  const incoming = groupBy(edges, ({ to }) => refId(to));
  const rows = nodes
    .filter(({ id }) => isLayerId(id))
    .map(({ id, wave, state, prune, marks }) => {
      const from = (wanted: string): string =>
        (incoming.get(id) ?? [])
          .filter(({ type }) => type === wanted)
          .map((edge) => refName(edge.from))
          .join(", ") || "-";
      return [
        String(wave ?? "-"),
        id,
        paint(STATE_STYLES[state] ?? "dim", state),
        prune === undefined ? "-" : prune ? "yes" : "no",
        from("applies"),
        from("dependsOn"),
        marks.join(", "),
      ];
    });
  return table(["WAVE", "LAYER", "STATE", "PRUNE", "APPLIED BY", "WAITS FOR", "MARKS"], rows);
}

function orderNotes({ longestChain, cycles, deadlocks, undeclared, lockdown }: OrderReply): string[] {
  return [
    ...(longestChain.length > 1 ? [`Longest chain: ${longestChain.join(" > ")}`] : []),
    ...cycles.map((members) => paint("red", `Cycle: ${members.join(", ")}`)),
    ...deadlocks.map((members) => paint("red", `Deadlock through a health check: ${members.join(", ")}`)),
    ...undeclared.items.map(({ user, provider, kinds, converges, retry }) => {
      const retries = retry ? `it retries every ${retry}` : "it fails until it is retried";
      const outlook = converges === "never" ? "it never converges" : retries;
      return `Undeclared order: ${user} uses ${listInWords(kinds)} from ${provider}. On a cold start ${outlook}.`;
    }),
    ...lockdown.map(({ ref, noCrossNamespaceRefs, noRemoteBases, defaultServiceAccount }) => {
      const flags = [
        noCrossNamespaceRefs && "--no-cross-namespace-refs",
        noRemoteBases && "--no-remote-bases",
        defaultServiceAccount && `--default-service-account=${defaultServiceAccount}`,
      ];
      return `Lockdown of ${refName(ref)}: ${flags.filter(Boolean).join(" ") || "none"}`;
    }),
  ];
}

function layersAsText(layers: LayersReply, order: OrderReply): string {
  const sources = layers.nodes.filter(({ id }) => !isLayerId(id)).length;
  if (sources === layers.total) return "No Kustomization or HelmRelease could be seen.";
  const headline = `${count(layers.total - sources, "layer")} in ${count(order.waves.length, "wave")}, and ${count(sources, "source")}.`;
  return [paint("bold", headline), layersTable(layers), orderNotes(order).join("\n")].join("\n\n");
}

function commitAsText(reply: CommitReply): string {
  const { matched, sources, layers } = reply;
  if (matched.length === 0) return commitSummary(reply);
  const words = {
    behind: paint("yellow", "behind"),
    unhealthy: paint("red", "applied, not Ready"),
    unknown: "unknown",
    here: paint("green", "has it"),
    later: "past it",
  };
  const rows = [...sources.items, ...layers.items].map(({ id, progress, revision, why }) => [
    id,
    words[progress],
    revision ? shortRevision(revision) : "-",
    why ?? "",
  ]);
  const headline = `${matched.map(shortRevision).join(", ")}: ${commitSummary(reply)}`;
  return `${paint("bold", headline)}\n\n${table(["OBJECT", "PROGRESS", "AT", "WHY"], rows)}`;
}

export const layersCommand: Command = reportCommand("layers", "the Flux graph, in the order of a cold start")
  .option("--revision <revision>", "instead, say how far this commit, tag or revision has got")
  .action(async () => {
    const { revision } = optionsOf(layersCommand, z.object({ revision: z.string().optional() }));
    if (revision !== undefined) {
      await report(layersCommand, "layers/commit", { revision }, commitAsText);
      return;
    }
    await report(layersCommand, "layers", {}, async (layers, reader) =>
      [layersAsText(layers, await reader.ask("layers/order", UNPAGED)), whyGraphIsPartial(layers.coverage)]
        .filter(Boolean)
        .join("\n\n"),
    );
  });

withHelp(layersCommand, {
  examples: {
    "What waits for what": "sluice layers",
    "Where is my commit?": "sluice layers --revision 4f2a9c1",
  },
});
