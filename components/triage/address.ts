import {
  type inferParserType,
  parseAsInteger,
  parseAsString,
  parseAsStringLiteral,
  type SetValues,
  useQueryStates,
} from "nuqs";
import { useSettled } from "@/components/ui/inputs";
import { SEVERITIES, type Severity } from "@/lib/triage/finding";

const PARAMS = {
  chosen: parseAsString,
  victims: parseAsInteger.withDefault(0),
  /** Of a cause in many clusters, the one whose fix is shown. */
  fix: parseAsString,
  severity: parseAsStringLiteral(["all", ...SEVERITIES, "advice"]).withDefault("all"),
  namespace: parseAsString.withDefault(""),
  q: parseAsString.withDefault(""),
  offset: parseAsInteger.withDefault(0),
};

export interface InboxAddress extends inferParserType<typeof PARAMS> {
  set: SetValues<typeof PARAMS>;
  /** One cluster's inbox names the chosen row by `finding`, and the fleet's by `key`. */
  chosenAs: "finding" | "key";
  /** As the API takes them. */
  filters: {
    severity?: Severity;
    namespace?: string;
    q?: string;
    advice: "only" | "without";
    offset: number;
  };
  isFiltered: boolean;
  /** What is typed has not been asked yet. */
  isTyping: boolean;
}

export function useInboxAddress(chosenAs: InboxAddress["chosenAs"]): InboxAddress {
  const [address, set] = useQueryStates(PARAMS, { urlKeys: { chosen: chosenAs } });
  const { severity, namespace, q, offset } = address;
  const words = useSettled(q);
  return {
    ...address,
    set,
    chosenAs,
    filters: {
      severity: severity === "all" || severity === "advice" ? undefined : severity,
      namespace: namespace || undefined,
      q: words || undefined,
      advice: severity === "advice" ? "only" : "without",
      offset,
    },
    isFiltered: severity !== "all" || namespace !== "" || words !== "" || offset > 0,
    isTyping: words !== q,
  };
}
