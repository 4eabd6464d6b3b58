import type { Rule } from "@/lib/triage/rule";

export const pruneRules: Rule[] = [];
