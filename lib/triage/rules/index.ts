import type { Rule } from "@/lib/triage/rule";
import { admissionRules } from "./admission";
import { operatorRules } from "./operators";
import { pruneRules } from "./prune";

export const RULES: readonly Rule[] = [...admissionRules, ...operatorRules, ...pruneRules];
