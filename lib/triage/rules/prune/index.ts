import { groupBy } from "@/lib/base/collections";
import { commandLine } from "@/lib/base/command";
import { count, listInWords } from "@/lib/base/words";
import { exposureOf, type Owned } from "@/lib/flux/impact/exposure";
import { OPERATOR_PRUNE_GUARD, PRUNE_GUARD } from "@/lib/flux/impact/guards";
import { derived } from "@/lib/store/derived";
import { pluralOf } from "@/lib/store/kinds";
import { named } from "@/lib/store/ref";
import type { Evidence } from "@/lib/triage/finding";
import { describe } from "@/lib/triage/fixes";
import type { Rule } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { type Fault, notice } from "@/lib/triage/signals";

// Advice is one finding of each sort however large the estate. The Layers screen has the whole lists.
const EXAMPLES = 10;

function examplesOf<Item extends Owned>(items: Item[], say: (item: Item) => string): Evidence[] {
  const rest = items.length - EXAMPLES;
  return items.slice(0, EXAMPLES).map((item, index) => ({
    ref: item.ref,
    text:
      index === EXAMPLES - 1 && rest > 0 ? `${say(item)} Layers lists ${rest} more, under Prune.` : say(item),
  }));
}

function countedByKind(items: Owned[]): string {
  const counts = [...groupBy(items, ({ ref }) => ref.kind)].map(([kind, { length }]) =>
    count(length, kind, pluralOf(kind)),
  );
  return listInWords(counts, 4);
}

function unguardedObjects({ cluster }: Scene): Fault[] {
  const { unguarded } = exposureOf(cluster);
  const [first] = unguarded;
  if (!first) return [];
  return [
    notice("prune-unguarded", {
      subject: first.ref,
      summary: `A prune could take ${countedByKind(unguarded)} with no guard. A commit that drops or renames one deletes it, with whatever it holds.`,
      evidence: examplesOf(
        unguarded,
        ({ layer, doubt }) =>
          `${named(layer)} may delete it${doubt ? `: ${doubt}` : ", and it has no guard"}.`,
      ),
      fix: [
        {
          text: "See what losing one would destroy.",
          command: commandLine("sluice", "impact", first.id, "--drop"),
        },
        {
          text: `In Git, annotate those that must outlive a mistake with ${PRUNE_GUARD}: disabled${unguarded.some(({ layer }) => layer.kind === "ResourceSet") ? `, or under a ResourceSet with ${OPERATOR_PRUNE_GUARD}: disabled` : ""}.`,
        },
      ],
    }),
  ];
}

function orphanedObjects({ cluster }: Scene): Fault[] {
  const { orphans } = exposureOf(cluster);
  const [first] = orphans;
  if (!first) return [];
  // What a hub applies to a spoke has the labels of a layer that the spoke never sees.
  const mayBeOfHub = orphans.some(({ layerExists }) => !layerExists);
  const hubStep = {
    text: "If a layer in another cluster applies them, through spec.kubeConfig, leave them.",
  };
  return [
    notice("prune-orphans", {
      subject: first.ref,
      ...(mayBeOfHub && { confidence: "likely" }),
      summary: `${mayBeOfHub ? "This cluster's " : ""}Flux no longer manages ${countedByKind(orphans)}: the owner labels remain, but no inventory entry does. Turning prune on collects nothing that has already left the inventory.`,
      evidence: examplesOf(
        orphans,
        ({ layer, layerExists }) =>
          `It has the labels of ${named(layer)}, which ${layerExists ? "does not list it" : "is not in this cluster"}.`,
      ),
      fix: [
        ...(mayBeOfHub ? [hubStep] : []),
        describe(first.ref, "Check whether each is still in use."),
        { text: "Put it back in Git if it is, and delete it by hand if it is not." },
      ],
    }),
  ];
}

export const pruneRules: Rule[] = [derived(unguardedObjects), derived(orphanedObjects)];
