import { append } from "@/lib/base/collections";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { CAUSES } from "@/lib/triage/catalogue";
import type { Fault, Hold, QuietHolds, Signal } from "@/lib/triage/signals";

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

export const isBlocking = ({ role, passing }: Fault): boolean => role !== "notice" && !passing;

/** A routine pass, which matters only if some other signal names its subject. A busy estate has thousands. */
const isRoutine = ({ onlyIfBlocking, passing }: Fault): boolean =>
  onlyIfBlocking === true && passing === true;

/** It makes no node of its own. */
export const isIdle = (signal: Signal): boolean => "subject" in signal && isRoutine(signal) && !signal.shared;

/** Whether those that only miss changes need a reconcile once it is fixed. Even a passing fault lists them then. */
export const needsCatchUp = (fault: Fault): boolean =>
  CAUSES[fault.code].withholdsChanges === true && !isRoutine(fault);

/** Whether a hold by a fault's subject leads to that fault. */
export function leadsTo({ only, quiet }: Hold, fault: Fault): boolean {
  if (only) return only.code === fault.code && (only.aspect ?? fault.aspect) === fault.aspect;
  return isBlocking(fault) || (fault.passing === true && (!quiet || needsCatchUp(fault)));
}

const loudness = ({ passing, onlyIfBlocking }: Fault): number =>
  Number(!passing) * 2 + Number(!onlyIfBlocking);

/** Several rules may come upon one fault, and the one that finds it most pressing is right. */
function addFault({ faults }: Node, fault: Fault): void {
  const at = faults.findIndex(({ code, aspect }) => code === fault.code && aspect === fault.aspect);
  const known = faults[at];
  if (!known) faults.push(fault);
  else if (loudness(fault) > loudness(known)) faults[at] = fault;
}

export class Graph {
  readonly nodes = new Map<string, Node>();
  /** By their holder's id. */
  readonly quietHolds = new Map<string, Hold[]>();
  readonly onRequest: QuietHolds[] = [];
  private readonly routine: Fault[] = [];

  /** Call it once every signal is in. */
  admitRoutine(): void {
    for (const fault of this.routine.splice(0)) {
      const node = this.nodes.get(refId(fault.subject));
      if (node) addFault(node, fault);
    }
  }

  add(signal: Signal): void {
    if ("subject" in signal) {
      if (isIdle(signal)) this.routine.push(signal);
      else addFault(this.nodeOf(signal.subject), signal);
    } else if ("heldBy" in signal) {
      this.onRequest.push(signal);
    } else if (signal.quiet) {
      append(this.quietHolds, refId(signal.by), signal);
    } else {
      const link: Link = { hold: signal, victim: this.nodeOf(signal.victim), by: this.nodeOf(signal.by) };
      if (link.victim === link.by) return;
      link.victim.heldBy.push(link);
      link.by.holds.push(link);
    }
  }

  nodeOf(ref: Ref): Node {
    const id = refId(ref);
    let node = this.nodes.get(id);
    if (!node) this.nodes.set(id, (node = { id, ref, faults: [], heldBy: [], holds: [] }));
    return node;
  }
}
