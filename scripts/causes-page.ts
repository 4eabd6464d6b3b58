import { type CauseKind, CAUSES_BY_AREA } from "@/lib/triage/catalogue";
import { markdownTable } from "./markdown";

const INTRODUCTION = `# Causes

<!-- Generated from lib/triage/catalogue.ts by \`npm run generate\`. -->

Every finding has one of these codes. The severity is that of the cause alone: a cause that blocks something else is
critical. Each finding spells out its own fix, ending with the reconciles in the order that they must run.
[Triage](triage.md) explains how causes are found and ranked.
`;

export function causesPage(): string {
  const sections = Object.entries(CAUSES_BY_AREA).map(([area, causes]) => {
    const rows = Object.entries<CauseKind>(causes).map(([code, { title, severity, meaning }]) => [
      `\`${code}\``,
      title,
      severity,
      meaning,
    ]);
    return `## ${area}\n\n${markdownTable(["Code", "Title", "Severity", "Meaning and fix"], rows)}\n`;
  });
  return [INTRODUCTION, ...sections].join("\n");
}
