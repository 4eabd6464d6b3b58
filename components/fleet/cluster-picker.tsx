import { Columns3 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { ClusterStateBadge } from "@/components/ui/cluster";
import { Dialog } from "@/components/ui/dialog";
import { Checkbox, SearchInput } from "@/components/ui/inputs";
import { matcher } from "@/lib/api/filter";
import type { ClusterStanding } from "@/lib/api/fleet/gather";
import { figure } from "@/lib/base/words";

interface PickerProps {
  fleet: readonly ClusterStanding[];
  /** In the order in which they were ticked. None means all. */
  chosen: readonly string[];
  onChange: (chosen: string[]) => void;
}

export function ClusterPicker({ fleet, chosen, onChange }: PickerProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [typed, setTyped] = useState("");
  const matches = matcher(typed);
  const footer = (
    <>
      <Button disabled={chosen.length === 0} onClick={() => onChange([])}>
        Compare all
      </Button>
      <Button variant="primary" onClick={() => setOpen(false)}>
        Done
      </Button>
    </>
  );
  return (
    <>
      <Button icon={Columns3} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        Compare: {chosen.length > 0 ? `${figure(chosen.length)} of ${figure(fleet.length)}` : "all"} clusters
      </Button>
      {isOpen && (
        <Dialog title="Clusters to compare" onClose={() => setOpen(false)} footer={footer}>
          <p className="text-muted">The others are compared with the first that you tick.</p>
          <SearchInput label="Find a cluster" value={typed} onChange={setTyped} className="w-full" />
          <ul className="divide-y border-y">
            {fleet
              .filter(({ name }) => matches(name.toLowerCase()))
              .map((cluster) => (
                <li key={cluster.name} className="flex items-center gap-3">
                  <Checkbox
                    label={cluster.name}
                    value={chosen.includes(cluster.name)}
                    onChange={(isTicked) =>
                      onChange(
                        isTicked ? [...chosen, cluster.name] : chosen.filter((name) => name !== cluster.name),
                      )
                    }
                    className="min-w-0 flex-1 py-2 wrap-anywhere"
                  />
                  <ClusterStateBadge standing={cluster} />
                </li>
              ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}
