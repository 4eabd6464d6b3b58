import { clsx } from "clsx";
import { ChevronDown, ChevronRight } from "lucide-react";
import { memo, type ReactNode } from "react";
import { MARK_LOOKS } from "@/components/layers/looks";
import { TONES } from "@/components/ui/tone";
import { type GraphNode, partsOf } from "@/lib/flux/graph/node";
import type { Item } from "@/lib/flux/graph/picture/items";
import { SIZE } from "@/lib/flux/graph/picture/place";
import { isAlarming, type Paint } from "./paint";

/** Cut in the middle, since names that begin alike usually differ at the end. */
function Name({ text, className }: { text: string; className: string }): ReactNode {
  const cut = text.length > 14 ? text.length - 7 : text.length;
  return (
    <span className={clsx("flex min-w-0 whitespace-pre", className)}>
      <span className="overflow-hidden text-ellipsis">{text.slice(0, cut)}</span>
      <span className="shrink-0">{text.slice(cut)}</span>
    </span>
  );
}

function Marks({ node }: { node: GraphNode }): ReactNode {
  return node.marks.map((mark) => {
    const { icon: Icon, tone } = MARK_LOOKS[mark];
    return <Icon key={mark} aria-hidden className={clsx("size-3.5 shrink-0", TONES[tone].text)} />;
  });
}

function captionOf({ node, fold }: Item): string {
  if (!node) return fold.caption ?? "";
  const { kind, namespace, name } = partsOf(node.id);
  return namespace === name ? kind : `${kind} · ${namespace}`;
}

function describe({ node, fold }: Item, { word, note }: Paint): string {
  const name = node ? node.id.replace("/", " ") : [fold.label, fold.caption].filter(Boolean).join(", ");
  const marks = node?.marks.map((mark) => MARK_LOOKS[mark].word) ?? [];
  return [...new Set([name, word, note ?? word, ...marks])].join(", ");
}

interface ItemProps extends Paint {
  item: Item;
  /** For a row: its card's wave. */
  under?: number;
  isSelected: boolean;
  isOpen: boolean;
  onPress: (item: Item) => void;
}

/** A card's head or one of its rows. Its size never depends on what it says. */
export const ItemView = memo(function ItemView(props: ItemProps): ReactNode {
  const { item, under, isSelected, isOpen, onPress, icon: Icon, tone, note, dimmed } = props;
  const { node, fold } = item;
  const isRow = under !== undefined;
  const isFilled = !dimmed && (isAlarming(props) || (note !== undefined && tone !== "neutral"));
  const noteColour = dimmed ? "text-faint" : TONES[tone].text;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const caption = note ?? captionOf(item);
  const name = (
    <Name
      text={node ? partsOf(node.id).name : fold.label}
      className={clsx(
        dimmed ? "text-faint" : "text-ink",
        isRow ? "text-sm" : ["text-[14px] leading-4.5", !dimmed && "font-semibold"],
      )}
    />
  );
  return (
    <button
      type="button"
      data-item={item.id}
      title={describe(item, props)}
      aria-label={describe(item, props)}
      aria-pressed={node && isSelected}
      aria-expanded={fold && isOpen}
      onClick={() => onPress(item)}
      style={{ height: isRow ? SIZE.row : SIZE.head }}
      className={clsx(
        "flex w-full shrink-0 items-center gap-1.5 pr-1.5 text-left -outline-offset-2",
        isRow ? "pl-4" : "rounded-[5px] pl-2",
        isFilled ? TONES[tone].tint : isSelected ? "bg-accent-tint" : "hover:bg-sunken",
        isSelected && "rounded-[5px] ring-2 ring-accent ring-inset",
      )}
    >
      <Icon
        aria-hidden
        className={clsx("shrink-0", isRow ? "size-3.5" : "size-4", TONES[tone].text, dimmed && "opacity-35")}
      />
      {isRow ? (
        name
      ) : (
        <span className="flex min-w-0 flex-col">
          <span
            className={clsx(
              "truncate text-2xs leading-3.5",
              note ? ["font-medium", noteColour] : "text-faint",
            )}
          >
            {caption}
          </span>
          {name}
        </span>
      )}
      <span className={clsx("ml-auto flex shrink-0 items-center gap-0.5 text-2xs", noteColour)}>
        {isRow && fold && <span className="font-medium">{note}</span>}
        {isRow && node && under >= 0 && node.wave !== null && node.wave > under + 1 && (
          <span className="text-faint">w{node.wave}</span>
        )}
        {node ? <Marks node={node} /> : <Chevron aria-hidden className="size-3.5 text-faint" />}
      </span>
    </button>
  );
});
