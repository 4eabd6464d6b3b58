import { z } from "zod";
import type { SeverityCounts } from "@/lib/api/triage/findings";
import { BadInput } from "@/lib/base/errors";

export const failOnOption = z.enum(["warning", "critical"], "expected warning or critical").optional();

/** Exit 1 on a finding of that severity or worse. Else exit 2 if `unread` says why having none proves nothing. */
export function gate(
  failOn: z.output<typeof failOnOption>,
  { critical, warning }: Pick<SeverityCounts, "critical" | "warning">,
  unread: string | undefined,
): void {
  if (!failOn) return;
  if (critical + (failOn === "warning" ? warning : 0) > 0) process.exitCode = 1;
  else if (unread) throw new BadInput(`--fail-on cannot pass: ${unread}`);
}
