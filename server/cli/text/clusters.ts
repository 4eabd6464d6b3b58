import type { ClusterRow } from "@/lib/api/fleet/clusters";
import type { ClusterStanding } from "@/lib/api/fleet/gather";
import { paint, table } from "@/server/cli/terminal";

/** A line for each cluster whose silence proves nothing, or that can be seen only in part. */
export function unreadAsText(clusters: readonly ClusterStanding[]): string[] {
  return clusters.flatMap(({ name, state, problem, partial }) => [
    ...(problem
      ? [
          `${paint("yellow", state === "live" ? `${name} was not fully read.` : `${name} is ${state}.`)} ${problem}`,
        ]
      : []),
    ...(partial && state !== "forbidden" ? [paint("dim", `${name}: ${partial}`)] : []),
  ]);
}

export function clustersAsText(clusters: readonly ClusterRow[]): string {
  const rows = clusters.map(({ name, state, counts, layers, broken }) => [
    name,
    paint(state === "live" ? "green" : "yellow", state),
    ...[counts?.critical, counts?.warning, layers, broken].map((figure) => String(figure ?? "-")),
  ]);
  const listed = table(["CLUSTER", "STATE", "CRITICAL", "WARNING", "LAYERS", "BROKEN"], rows);
  return [listed, unreadAsText(clusters).join("\n")].filter(Boolean).join("\n\n");
}
