import { useMemo, useState } from "react";
import { type GraphNode, isLayerId } from "@/lib/flux/graph/node";
import { draw, type Picture } from "@/lib/flux/graph/picture/picture";
import { nodesById, withAncestors, worstOf } from "@/lib/flux/graph/picture/select";
import { useEstate } from "./estate";
import { previewLooks } from "./preview-looks";
import { usePreview } from "./use-preview";

/** How many broken nodes come out of their folds. The folds count the rest in red. */
const MOST_REVEALED = 40;

/** What status had to say about the picture, at the moment it was drawn. */
interface Pinned {
  nodes: readonly GraphNode[];
  filters: string;
  matches?: ReadonlySet<string>;
  revealed: ReadonlySet<string>;
  redraws: number;
}

export interface Drawing {
  picture: Picture;
  /** Changes when the picture is a new one, rather than the old one unfolded. */
  edition: string;
  /** The layer that was most worth a look when it was drawn. */
  worst?: string;
  /** How many nodes a new drawing would add or remove. */
  outdated: number;
  redraw: () => void;
}

/**
 * Status decides what passes a filter and what is worth unfolding, but only when the viewer asks. From then on it
 * changes colours alone, so nothing moves under the pointer.
 */
export function useDrawing(matches: ReadonlySet<string> | undefined): Drawing {
  const { nodes, statuses, address } = useEstate();
  const { q, namespace, state, broken, focus, open } = address;
  const { data: preview } = usePreview(address.panel === "preview");
  const previewed = useMemo(
    () =>
      [...(preview ? previewLooks(preview) : [])]
        .flatMap(([id, { tone }]) => (tone !== "neutral" && nodesById(nodes).has(id) ? id : []))
        .slice(-MOST_REVEALED),
    [preview, nodes],
  );
  const filters = JSON.stringify([q, namespace, state, broken, previewed]);
  const worst = useMemo(
    () => worstOf(matches ? nodes.filter(({ id }) => matches.has(id)) : nodes, statuses, MOST_REVEALED),
    [nodes, statuses, matches],
  );
  const pin = (redraws: number): Pinned => ({
    nodes,
    filters,
    matches,
    revealed: new Set([...previewed, ...worst]),
    redraws,
  });
  const [pinned, setPinned] = useState(() => pin(0));

  const opened = JSON.stringify(open);
  const [folds, setFolds] = useState({ opened, ids: new Set(open) });
  if (folds.opened !== opened) setFolds({ opened, ids: new Set(open) });

  const picture = useMemo(() => {
    const only = pinned.matches && withAncestors(pinned.nodes, [...pinned.matches, ...pinned.revealed]);
    return draw(pinned.nodes, { only, revealed: pinned.revealed, opened: folds.ids });
  }, [pinned, folds]);

  const isDrawn = (id: string): boolean => picture.itemOf.get(id) === id;
  if (pinned.nodes !== nodes || pinned.filters !== filters) setPinned(pin(pinned.redraws));
  else if (focus && nodesById(nodes).has(focus) && !isDrawn(focus) && !pinned.revealed.has(focus)) {
    setPinned({ ...pinned, revealed: new Set([...pinned.revealed, focus]) });
  }

  const outdated = new Set([
    ...worst.filter((id) => !isDrawn(id)),
    ...[...(matches ?? [])].filter((id) => !pinned.matches?.has(id)),
    ...[...(pinned.matches ?? [])].filter((id) => !matches?.has(id)),
  ]);
  return {
    picture,
    edition: `${pinned.filters} ${pinned.redraws}`,
    worst: [...pinned.revealed].find(isLayerId),
    outdated: outdated.size,
    redraw: () => setPinned(pin(pinned.redraws + 1)),
  };
}
