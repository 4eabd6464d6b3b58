import { append } from "@/lib/cluster/collections";
import { memo } from "@/lib/cluster/memo";
import type { Ref } from "@/lib/cluster/object";
import { refId } from "@/lib/cluster/ref";
import type { Fault, Hold, QuietHolds, Signal } from "@/lib/triage/rule";

/** One object that some rule spoke of. */
export interface Node {
  id: string;
  ref: Ref;
  faults: Fault[];
  /** The holds on it that are not quiet. */
  heldBy: Link[];
  /** The holds by it that are not quiet. */
  holds: Link[];
}

export interface Link {
  hold: Hold;
  victim: Node;
  by: Node;
}

// Most references outlive a scene, and a string that is kept need not be hashed again.
export const idOf = memo(refId);

export const isBlocking = (fault: Fault): boolean => fault.blocking ?? fault.severity !== "info";

export const isNarrow = (hold: Hold): boolean => hold.code !== undefined || hold.aspect !== undefined;

/** Whether a hold by a fault's subject leads to that fault. */
export function leadsTo(hold: Hold, fault: Fault): boolean {
  if (!isNarrow(hold))
    return isBlocking(fault) || (fault.passing === true && (!hold.quiet || fault.catchUp === true));
  return (hold.code ?? fault.code) === fault.code && (hold.aspect ?? fault.aspect) === fault.aspect;
}

export class Graph {
  readonly nodes = new Map<string, Node>();
  private readonly quietHolds = new Map<string, Hold[]>();
  private readonly onRequest: QuietHolds[] = [];

  quietHoldsBy(holder: Ref): Hold[] {
    const given = this.quietHolds.get(idOf(holder)) ?? [];
    return given.concat(...this.onRequest.map((holds) => holds.heldBy(holder)));
  }

  add(signal: Signal): void {
    if ("subject" in signal) {
      const { faults } = this.nodeOf(signal.subject);
      if (!faults.some(({ code, aspect }) => code === signal.code && aspect === signal.aspect))
        faults.push(signal);
    } else if ("heldBy" in signal) {
      this.onRequest.push(signal);
    } else if (signal.quiet) {
      append(this.quietHolds, idOf(signal.by), signal);
    } else {
      const link: Link = { hold: signal, victim: this.nodeOf(signal.victim), by: this.nodeOf(signal.by) };
      if (link.victim === link.by) return;
      link.victim.heldBy.push(link);
      link.by.holds.push(link);
    }
  }

  nodeOf(ref: Ref): Node {
    const id = idOf(ref);
    let node = this.nodes.get(id);
    if (!node) this.nodes.set(id, (node = { id, ref, faults: [], heldBy: [], holds: [] }));
    return node;
  }
}
