import type { ComponentProps, ReactNode } from "react";
import { RefLink, RefName } from "@/components/ui/ref";

/** A finding about a check that failed names the rule, which is no object and has no page. */
export function Subject(props: ComponentProps<typeof RefLink>): ReactNode {
  return props.to.kind === "Rule" ? <RefName {...props} /> : <RefLink {...props} />;
}
