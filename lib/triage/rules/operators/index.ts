import type { Rule } from "@/lib/triage/rule";

export const operatorRules: Rule[] = [];
