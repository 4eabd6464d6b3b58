import { clsx } from "clsx";
import { ChevronDown, ChevronRight } from "lucide-react";
import { memo, type ReactNode } from "react";
import { MARK_LOOKS } from "@/components/layers/looks";
import { TONES } from "@/components/ui/tone";
import { type GraphNode, partsOf } from "@/lib/flux/graph/node";
import { type Item, SOURCES_BAND } from "@/lib/flux/graph/picture/items";
import { SIZE } from "@/lib/flux/graph/picture/size";
import type { Paint } from "./paint";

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

function describe({ node, fold }: Item, { word, note }: Paint): string {
  const name = node ? node.id.replace("/", " ") : [fold.label, fold.caption].filter(Boolean).join(", ");
  const marks = node?.marks.map((mark) => MARK_LOOKS[mark].word) ?? [];
  return [...new Set([name, word, note ?? word, ...marks])].join(", ");
}

interface ItemProps extends Paint {
  item: Item;
  /** For a row: its card's wave. */
  under?: number;
  label: string;
  height: number;
  isSelected: boolean;
  isOpen: boolean;
  onPress: (item: Item) => void;
}

const noteClass = ({ note, dimmed, tone }: Paint): string =>
  clsx("truncate text-2xs leading-3.5", note && !dimmed ? ["font-medium", TONES[tone].text] : "text-faint");

function Chevron({ isOpen }: { isOpen: boolean }): ReactNode {
  const Icon = isOpen ? ChevronDown : ChevronRight;
  return <Icon aria-hidden className="size-3.5 shrink-0 text-faint" />;
}

function Head(props: ItemProps): ReactNode {
  const { item, label, note, dimmed, isOpen } = props;
  const caption = item.fold ? item.fold.caption : partsOf(item.id).kind;
  return (
    <>
      <span className="flex min-w-0 flex-1 flex-col">
        <span className="flex items-center gap-0.5">
          <span className={clsx("flex-1", noteClass(props))}>{note ?? caption}</span>
          {item.node && <Marks node={item.node} />}
        </span>
        <Name
          text={label}
          className={clsx("text-[14px] leading-4.5 font-semibold", dimmed ? "text-faint" : "text-ink")}
        />
      </span>
      {item.fold && <Chevron isOpen={isOpen} />}
    </>
  );
}

function Row(props: ItemProps): ReactNode {
  const { item, label, height, note, dimmed, under = 0, isOpen } = props;
  const { node } = item;
  const lateWave =
    under !== SOURCES_BAND && node?.wave && node.wave > under + 1 ? `wave ${node.wave}` : undefined;
  const name = (
    <Name text={label} className={clsx("text-sm leading-4.5", dimmed ? "text-faint" : "text-ink")} />
  );
  const end = node ? <Marks node={node} /> : <Chevron isOpen={isOpen} />;
  if (height > SIZE.row) {
    const kind = node && [partsOf(node.id).kind, lateWave].filter(Boolean).join(", ");
    return (
      <>
        <span className="flex min-w-0 flex-1 flex-col">
          <span className={noteClass(props)}>{note ?? kind}</span>
          {name}
        </span>
        {end}
      </>
    );
  }
  return (
    <>
      {name}
      {/* Two letters of a reason say nothing. Without room it wraps out of sight, and is left to the tooltip. */}
      <span className="-mr-0.5 -ml-1 flex h-3.5 flex-1 flex-wrap overflow-hidden before:h-full">
        <span className={clsx("w-9.5 grow text-right", noteClass(props))}>{note ?? lateWave}</span>
      </span>
      {end}
    </>
  );
}

/** A card's head or one of its rows. Its size never depends on what it says. */
export const ItemView = memo(function ItemView(props: ItemProps): ReactNode {
  const { item, under, height, isSelected, isOpen, onPress, icon: Icon, tone, note, dimmed } = props;
  const isRow = under !== undefined;
  const isFilled = !dimmed && note !== undefined && tone !== "neutral";
  return (
    <button
      type="button"
      data-item={item.id}
      title={describe(item, props)}
      aria-pressed={item.node && isSelected}
      aria-expanded={item.fold && isOpen}
      onClick={() => onPress(item)}
      style={{ height }}
      className={clsx(
        "flex w-full shrink-0 items-center gap-1.5 pr-1.5 text-left -outline-offset-2",
        isRow ? "pl-3.5" : "rounded-t-md pl-2 last:rounded-md",
        isFilled ? TONES[tone].tint : isSelected ? "bg-accent-tint" : "hover:bg-sunken",
        isSelected && "rounded-md ring-2 ring-accent ring-inset",
      )}
    >
      <Icon
        aria-hidden
        className={clsx("shrink-0", isRow ? "size-3.5" : "size-4", TONES[tone].text, dimmed && "opacity-35")}
      />
      <span aria-hidden className="contents">
        {isRow ? <Row {...props} /> : <Head {...props} />}
      </span>
      <span className="sr-only">{describe(item, props)}</span>
    </button>
  );
});
