import type { Rule } from "@/lib/triage/rule";

export const admissionRules: Rule[] = [];
