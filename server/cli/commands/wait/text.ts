import type { RolloutObject } from "@/lib/api/layers/rollout";
import { formatAge } from "@/lib/base/time";
import { count } from "@/lib/base/words";
import { shortRevision } from "@/lib/flux/revision";
import { refId } from "@/lib/store/ref";
import { inFull } from "@/server/cli/text/findings";
import { paint, type Style, table } from "@/server/cli/terminal";
import type { Ancestry } from "./ancestry";
import type { Look, Outcome } from "./follow";

const STYLES: Record<RolloutObject["state"], Style> = { blocked: "red", waiting: "yellow", live: "green" };
const MOST_LINES = 20;

const placeOf = ({ name }: Look, looks: readonly Look[]): string => (looks.length > 1 ? `${name}: ` : "");

function standingOf({ reason, reply }: Look): string {
  if (reason || !reply) return reason ?? "";
  const { counts, objects } = reply;
  return `${counts.live} of ${count(objects.total, "object")} live${counts.blocked > 0 ? `, ${counts.blocked} blocked` : ""}.`;
}

/** Gives the lines for what has changed since the last look. */
export function progressWriter(startedAt: number): (looks: readonly Look[]) => string[] {
  const told = new Map<string, string>();
  const isNews = (key: string, line: string): boolean =>
    told.get(key) !== line && Boolean(told.set(key, line));
  return (looks) =>
    looks.flatMap((look) => {
      const { name, state, reply } = look;
      const objects = state === "away" ? [] : (reply?.objects.items ?? []);
      const changes = objects.flatMap(({ ref, state, why = "" }) => {
        const line = `${paint(STYLES[state], state.padEnd(7))}  ${refId(ref)}  ${paint("dim", why.replace(/\s+/g, " "))}`;
        return isNews(`${name} ${refId(ref)}`, line) ? line : [];
      });
      const standing = standingOf(look);
      const lines = [
        ...changes.slice(0, MOST_LINES),
        ...(changes.length > MOST_LINES ? [paint("dim", `and ${changes.length - MOST_LINES} more`)] : []),
        ...(isNews(name, standing) ? [standing] : []),
      ];
      const elapsed = paint("dim", formatAge(Date.now() - startedAt).padStart(4));
      return lines.map((line) => `${elapsed}  ${placeOf(look, looks)}${line}`);
    });
}

/** The end in a sentence or two. */
export function verdictInWords(outcome: Outcome, looks: readonly Look[], ancestry: Ancestry): string {
  const revision = shortRevision(ancestry.revision);
  const those = (...states: Look["state"][]): Look[] => looks.filter(({ state }) => states.includes(state));
  const told = (some: Look[]): string =>
    some.map((look) => placeOf(look, looks) + standingOf(look)).join(" ");
  if (outcome === "live") {
    const where = looks.length > 1 ? ` in ${those("live").length} of ${count(looks.length, "cluster")}` : "";
    const others = those("not-found", "not-read").map(({ name }) => name);
    return `${revision} is live and healthy${where}.${others.length > 0 ? ` It is not read in ${others.join(", ")}.` : ""}`;
  }
  if (outcome === "blocked") {
    const isOvertaken = looks.some(({ reply }) => reply?.objects.items.some(({ overtaken }) => overtaken));
    const how = ancestry.isKnownToGit
      ? "If the checkout lacks it, give --fetch"
      : "Run this in a Git checkout that has both";
    const hint = isOvertaken
      ? ` A later revision counts only if Git says that it contains this one. ${how}.`
      : "";
    return `${revision} is ${isOvertaken ? "overtaken" : "blocked"}. ${told(those("blocked"))}${hint}`;
  }
  if (outcome === "unreadable") {
    const unread = those("unreadable", "away");
    const blind = those("not-found").length > 0 && those("not-read").length === 0;
    const why =
      unread.length > 0
        ? told(unread)
        : blind
          ? "Some sources cannot be seen, and may have fetched it."
          : told(those("not-read"));
    return `Cannot tell whether ${revision} is live. ${why}`;
  }
  const end = looks.every(({ reply }) => reply?.standsStill) ? "" : ", and the time is up";
  if (those("waiting").length > 0) return `${revision} is not live yet${end}. ${told(those("waiting"))}`;
  const hint = ancestry.isKnownToGit
    ? ""
    : " If a later commit has overtaken it, run this in a Git checkout that has both.";
  return `No source has fetched ${revision}. Check that it is pushed to a branch or tag that one follows.${hint}`;
}

/** What is not live, and why. */
export function detailsAsText(looks: readonly Look[]): string[] {
  return looks.flatMap(({ name, state, reply }) => {
    if (!reply || (state !== "blocked" && state !== "waiting")) return [];
    const rows = reply.objects.items
      .filter((object) => object.state === state)
      .map(({ ref, revision, why = "" }) => [refId(ref), revision ? shortRevision(revision) : "-", why]);
    const more =
      rows.length > MOST_LINES ? `\nand ${rows.length - MOST_LINES} more (-o json lists them)` : "";
    return [
      ...(looks.length > 1 ? [paint("bold", `Cluster ${name}`)] : []),
      ...(rows.length > 0
        ? [table([state.toUpperCase(), "AT", "WHY"], rows.slice(0, MOST_LINES)) + more]
        : []),
      ...reply.findings.map((finding) => inFull(finding, Date.parse(reply.now), false)),
    ];
  });
}
