import { type ReactNode, useMemo } from "react";
import { useEstate } from "@/components/layers/estate";
import { MARK_LOOKS } from "@/components/layers/looks";
import { Scroller } from "@/components/ui/panel";
import { TONES } from "@/components/ui/tone";
import type { Wire } from "@/lib/flux/graph/picture/picture";
import { Line } from "./wires";

const LINES: { type: Wire["type"]; word: string; meaning: string }[] = [
  { type: "applies", word: "Applies", meaning: "The layer on the left applies all that is in the frame." },
  { type: "dependsOn", word: "Waits for", meaning: "The layer at the arrow waits until the other is Ready." },
  {
    type: "source",
    word: "Reads",
    meaning: "The layer at the dot reads that source. Select either to see all such lines.",
  },
  {
    type: "undeclared",
    word: "Undeclared order",
    meaning: "The layer at the arrow needs the other's CRDs, but does not wait.",
  },
];

/** Explains the lines, and those marks that this estate has. */
export function Legend(): ReactNode {
  const { nodes, address } = useEstate();
  const marks = useMemo(() => [...new Set(nodes.flatMap((node) => node.marks))].sort(), [nodes]);
  return (
    <Scroller label="Legend" className="min-w-0 flex-1">
      <ul className="flex items-center gap-x-4 gap-y-1 px-3 py-1.5 text-xs whitespace-nowrap text-muted md:flex-wrap *:flex *:items-center *:gap-1.5">
        {LINES.filter(({ type }) => type !== "undeclared" || address.panel === "order").map(
          ({ type, word, meaning }) => (
            <li key={type} title={meaning}>
              <svg aria-hidden width={32} height={10}>
                <Line
                  type={type}
                  emphasis="plain"
                  points={[
                    [1, 5],
                    [32, 5],
                  ]}
                />
              </svg>
              {word}
            </li>
          ),
        )}
        {marks.map((mark) => {
          const { icon: Icon, tone, word, meaning } = MARK_LOOKS[mark];
          return (
            <li key={mark} title={meaning}>
              <Icon aria-hidden className={`size-3.5 ${TONES[tone].text}`} />
              {word}
            </li>
          );
        })}
        <li className="text-faint">Rows in a card are its HelmReleases, a wave later</li>
      </ul>
    </Scroller>
  );
}
