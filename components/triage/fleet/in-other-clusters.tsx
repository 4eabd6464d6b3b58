import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import { useFleetView } from "@/components/live/fleet";
import { pageUrl } from "@/components/live/urls";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { keyOfFinding } from "@/lib/api/fleet/keys";
import type { FleetFinding, Occurrence } from "@/lib/api/fleet/rows";
import { SECOND } from "@/lib/base/time";
import { listInWords } from "@/lib/base/words";

/** Every cluster is asked, for the sake of one sentence. */
const SELDOM = 10 * SECOND;

function inWords({ occurrences, title, shared }: FleetFinding, cluster: string, id: string): string {
  const elsewhere = (wanted: Occurrence["role"]): string =>
    listInWords([
      ...new Set(
        occurrences.flatMap((one) => (one.role === wanted && one.cluster !== cluster ? one.cluster : [])),
      ),
    ]);
  const [causes, symptoms] = [elsewhere("cause"), elsewhere("symptom")];
  const own = occurrences.find((one) => one.cluster === cluster && one.id === id);
  if (own?.role === "symptom" && causes) return `The cause is in ${causes}: ${title}.`;
  return [
    causes && `The same cause is in ${causes}${shared ? `, with the same ${shared}` : ""}.`,
    symptoms && `It holds up layers of ${symptoms}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** On one cluster's finding: where else its cause strikes, or where it lies. */
export function InOtherClusters({ cluster, id }: { cluster: string; id: string }): ReactNode {
  const key = keyOfFinding(cluster, id);
  const { data } = useFleetView("fleet/findings", { key, advice: "without", cap: 0 }, { every: SELDOM });
  return data?.findings
    .filter(({ clusters }) => clusters.length > 1)
    .map((row) => (
      <Callout key={row.key} tone="info" icon={Globe}>
        {inWords(row, cluster, id)}{" "}
        <Link href={pageUrl("/", { key: row.key })} cluster={null} className="link">
          See it across clusters
        </Link>
      </Callout>
    ));
}
