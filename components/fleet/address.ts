import {
  parseAsArrayOf,
  parseAsBoolean,
  parseAsInteger,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
  type UseQueryStatesReturn,
} from "nuqs";

const PARAMS = {
  tab: parseAsStringLiteral(["clusters", "versions", "commit"]).withDefault("clusters"),
  q: parseAsString.withDefault(""),
  offset: parseAsInteger.withDefault(0),
  /** The clusters that are compared, in the order of the columns. None means all. */
  compare: parseAsArrayOf(parseAsString).withDefault([]),
  differing: parseAsBoolean.withDefault(false),
  revision: parseAsString.withDefault(""),
};

export function useAddress(): UseQueryStatesReturn<typeof PARAMS> {
  return useQueryStates(PARAMS);
}
