import { closure } from "@/lib/base/closure";
import { earliest, latest } from "@/lib/base/time";
import { parseRevision } from "@/lib/flux/revision";

/** One revision under any of its names. A chart version carries twelve digits of it, so no more are compared. */
export const revisionKey = (revision: string): string =>
  parseRevision(revision).digest?.slice(0, 12) ?? revision;

/**
 * The order of one branch's revisions, by their keys. Sluice does not read Git, so it goes by what was seen to follow
 * what and, failing that, by when each was first seen. No two revisions are ever each before the other.
 */
export class RevisionOrder {
  private readonly next = new Map<string, Set<string>>();
  private readonly previous = new Map<string, Set<string>>();
  private readonly firstSeen = new Map<string, number>();
  /** What sources that still fetch hold. */
  private readonly heads = new Set<string>();

  addSequence(keys: readonly string[]): void {
    keys.forEach((key, index) => {
      const before = keys[index - 1];
      if (before === undefined || before === key) return;
      this.next.set(before, (this.next.get(before) ?? new Set()).add(key));
      this.previous.set(key, (this.previous.get(key) ?? new Set()).add(before));
    });
  }

  addSighting(key: string, at: number | undefined, isHead = false): void {
    if (at !== undefined) this.firstSeen.set(key, Math.min(at, this.firstSeen.get(key) ?? at));
    if (isHead) this.heads.add(key);
  }

  firstSightingOf(keys: ReadonlySet<string>): number | undefined {
    return earliest([...keys].map((key) => this.firstSeen.get(key)));
  }

  /** Where any other revision stands to these. */
  relativeTo(wanted: ReadonlySet<string>): (key: string) => "behind" | "later" | "unknown" {
    const later = closure(wanted, (key) => this.next.get(key) ?? []);
    const earlier = closure(wanted, (key) => this.previous.get(key) ?? []);
    const wantedAt = this.firstSightingOf(wanted);
    const newestAt = latest([...this.firstSeen.values()]);
    const isNewest = (key: string): boolean => this.heads.has(key) && this.firstSeen.get(key) === newestAt;
    return (key) => {
      if (later.has(key) !== earlier.has(key)) return later.has(key) ? "later" : "behind";
      const at = this.firstSeen.get(key);
      if (at !== undefined && wantedAt !== undefined && at !== wantedAt)
        return at > wantedAt ? "later" : "behind";
      const [isTip, isWantedTip] = [isNewest(key), [...wanted].some(isNewest)];
      return isTip === isWantedTip ? "unknown" : isTip ? "later" : "behind";
    };
  }
}
