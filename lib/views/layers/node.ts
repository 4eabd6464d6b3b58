import { z } from "zod";
import { textAt } from "@/lib/cluster/fields";
import { clip } from "@/lib/cluster/words";
import { findFlux } from "@/lib/flux/model";
import type { Finding } from "@/lib/triage/finding";
import { findingsAbout } from "@/lib/triage/triage";
import { refParam } from "@/lib/views/params";
import { defineView } from "@/lib/views/view";

/** What is too long or changes too often to send for every node. */
export interface NodeReply {
  message?: string;
  revision?: string;
  path?: string;
  findings: (Pick<Finding, "id" | "title" | "severity" | "summary"> & { isCause: boolean })[];
}

export const nodeView = defineView(z.object({ ref: refParam }), (context, { ref }): NodeReply => {
  const flux = findFlux(context.cluster, ref);
  return {
    message: flux?.ready && clip(flux.ready.message.trim(), 600),
    revision: flux?.revision,
    path: textAt(flux?.object, "spec", "path"),
    findings: findingsAbout(context, ref)
      .filter(({ finding }) => finding.severity !== "info")
      .map(({ finding: { id, title, severity, summary }, role }) => ({
        id,
        title,
        severity,
        summary,
        isCause: role === "subject",
      })),
  };
});
