import { z } from "zod";
import { refParam } from "@/lib/api/params";
import { defineView } from "@/lib/api/view";
import { textAt } from "@/lib/base/fields";
import { clip } from "@/lib/base/words";
import { findFlux } from "@/lib/flux/model";
import { type Finding, isAlarm } from "@/lib/triage/finding";
import { findingsAbout } from "@/lib/triage/triage";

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
      .filter(({ finding }) => isAlarm(finding))
      .map(({ finding: { id, title, severity, summary }, role }) => ({
        id,
        title,
        severity,
        summary,
        isCause: role === "subject",
      })),
  };
});
