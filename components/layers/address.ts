import {
  type inferParserType,
  parseAsArrayOf,
  parseAsBoolean,
  parseAsInteger,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
} from "nuqs";
import { useCallback } from "react";
import { FLUX_STATES } from "@/lib/flux/state";

const PARSERS = {
  focus: parseAsString,
  panel: parseAsStringLiteral(["impact", "inventory", "order", "prune", "commit", "preview"]),
  /** With `panel=impact`: the inventory object to drop from Git. Without it the focus is deleted. */
  drop: parseAsString,
  revision: parseAsString.withDefault(""),
  q: parseAsString.withDefault(""),
  namespace: parseAsString,
  state: parseAsStringLiteral(FLUX_STATES),
  broken: parseAsBoolean.withDefault(false),
  view: parseAsStringLiteral(["graph", "table"]).withDefault("graph"),
  open: parseAsArrayOf(parseAsString).withDefault([]),
  from: parseAsInteger.withDefault(0),
};

/** All that is selected, filtered and unfolded. It lives in the URL, so a pasted link shows the same picture. */
export type Address = inferParserType<typeof PARSERS>;

export type Go = (changes: { [Key in keyof Address]?: Address[Key] | null }) => void;

export function useAddress(): [Address, Go] {
  const [address, set] = useQueryStates(PARSERS);
  const go = useCallback<Go>(
    // Back undoes a selection, but not each letter that was typed.
    (changes) =>
      void set(changes, { history: "focus" in changes || "panel" in changes ? "push" : "replace" }),
    [set],
  );
  return [address, go];
}
