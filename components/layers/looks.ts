import {
  CircleHelp,
  ClockAlert,
  Globe,
  Hand,
  Lock,
  type LucideIcon,
  RefreshCw,
  Repeat,
  Shield,
  ShieldBan,
  Timer,
  Trash2,
  Unlink,
  Unplug,
} from "lucide-react";
import { STATE_LOOKS } from "@/components/ui/badge";
import { type Tone, TONES } from "@/components/ui/tone";
import type { GraphNode, Mark } from "@/lib/flux/graph/node";
import type { NodeStatus } from "@/lib/flux/graph/status";

export interface Look {
  icon: LucideIcon;
  tone: Tone;
  word: string;
  /** Said on the node itself. Only what is worth a look has one. */
  note?: string;
}

export const saying = (word: string, look: Pick<Look, "icon" | "tone">): Look => ({
  ...look,
  word,
  note: word,
});

export const FATE_LOOKS = {
  deleted: saying("Would be deleted", { icon: Trash2, tone: "critical" }),
  unknown: saying("May be deleted", { icon: CircleHelp, tone: "warning" }),
  stranded: saying("Would stop", { icon: Unplug, tone: "warning" }),
};

export const MARK_LOOKS: Record<Mark, Look & { meaning: string }> = {
  "hand-applied": {
    icon: Hand,
    tone: "neutral",
    word: "Applied by hand",
    meaning: "No layer applies it, so an edit to it in Git changes nothing until someone applies that.",
  },
  "self-applied": {
    icon: RefreshCw,
    tone: "neutral",
    word: "Applies itself",
    meaning: "A bootstrapped root: its own spec arrives through what it applies.",
  },
  wait: {
    icon: Timer,
    tone: "neutral",
    word: "wait: true",
    meaning: "It is not Ready until all that it applies is healthy.",
  },
  guarded: {
    icon: Shield,
    tone: "neutral",
    word: "Guarded",
    meaning: "The layer that applies it may not prune it.",
  },
  remote: { icon: Globe, tone: "neutral", word: "Remote", meaning: "It applies to another cluster." },
  cycle: {
    icon: Repeat,
    tone: "critical",
    word: "In a cycle",
    meaning: "It waits for something that in the end waits for it.",
  },
  "behind-cycle": {
    icon: Repeat,
    tone: "warning",
    word: "Behind a cycle",
    meaning: "It comes after a cycle, so it has no wave.",
  },
  deadlock: {
    icon: Lock,
    tone: "critical",
    word: "Deadlock",
    meaning: "A health check waits for something that depends on the layer that checks it.",
  },
  dangling: {
    icon: Unlink,
    tone: "critical",
    word: "Dangling reference",
    meaning: "It refers to something that does not exist.",
  },
  refused: {
    icon: ShieldBan,
    tone: "critical",
    word: "Source refused",
    meaning: "Its source is in another namespace, which --no-cross-namespace-refs forbids.",
  },
};

/** `BuildFailed` as `Build failed`. */
function inWords(reason: string): string {
  return reason.replace(/(?<=[A-Za-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);
}

/** The worst that can be said of a node. Green is only for what is ready and that nothing holds up. */
export function lookOf(node: GraphNode, status: NodeStatus | undefined): Look {
  const { state = "ready", reason, role, finding } = status ?? {};
  const own = STATE_LOOKS[state];
  const isCalm = own.tone !== "critical" && own.tone !== "warning";
  const flaw = node.marks.map((mark) => MARK_LOOKS[mark]).find(({ tone }) => tone === "critical");
  if (flaw) {
    const note = flaw === MARK_LOOKS.dangling ? "Dangling" : flaw.word;
    return { ...own, icon: isCalm ? flaw.icon : own.icon, tone: "critical", note };
  }
  if (role === "cause") {
    return { ...own, ...(isCalm && { icon: TONES.warning.icon, tone: "warning" }), note: finding };
  }
  if (role === "held" && state === "ready")
    return { ...own, icon: ClockAlert, tone: "warning", note: "Blocked" };
  if (role === "held" && isCalm) return { ...own, tone: "warning", note: finding ?? "Blocked" };
  if (isCalm) return state === "progressing" ? { ...own, note: own.word } : own;
  return { ...own, note: own.tone === "critical" && reason ? inWords(reason) : own.word };
}

export function pruneWords({ prune, deletionPolicy = "MirrorPrune" }: GraphNode): string | undefined {
  if (prune === undefined) return undefined;
  const words = prune ? "Prunes" : "Does not prune";
  return deletionPolicy === "MirrorPrune" ? words : `${words}, ${deletionPolicy}`;
}
