import { z } from "zod";
import { defineView } from "@/lib/api/view";
import { BadInput, messageOf } from "@/lib/base/errors";
import { type Fields, fieldsAt, isFields, textAt } from "@/lib/base/fields";
import { readDocuments } from "@/lib/input/documents";
import { Unreadable } from "@/lib/input/file";
import { manifestsIn } from "@/lib/input/manifests";
import { ACTIONS } from "@/lib/operators/katalog/model";
import { withMerges } from "@/lib/operators/record/merges";
import { observe } from "@/lib/operators/record/observation";
import { ingest } from "@/lib/store/ingest";
import { apiVersionOf, KINDS } from "@/lib/store/kinds";
import type { KubeObject } from "@/lib/store/object";
import { operatorNamed } from "./ledger";
import { focusParams, traceOf } from "./trace";

const FILE = "The Event";

// Only the fields that a declaration reads matter here, so the rest may be left out.
function withDefaults(event: Fields): Fields {
  const isCore = "involvedObject" in event || "reportingComponent" in event;
  const namespace = textAt(event, isCore ? "involvedObject" : "regarding", "namespace") ?? "default";
  const metadata = { name: "composed", namespace, ...fieldsAt(event, "metadata") };
  return { apiVersion: isCore ? "v1" : apiVersionOf(KINDS.Event), kind: "Event", ...event, metadata };
}

function readEventText(text: string): KubeObject {
  const [manifest, another] = readDocuments({ name: FILE, text }).flatMap((document) => [
    ...manifestsIn(document),
  ]);
  if (another) throw new Unreadable(FILE, another.lineAt(), "a second object begins here. Give one Event.");
  if (!manifest || !isFields(manifest.value))
    throw new Unreadable(FILE, 1, "it is not a mapping of fields such as reason.");
  try {
    const event = ingest(withDefaults(manifest.value));
    if (event.kind !== "Event" || !event.apiVersion.startsWith(`${KINDS.Event.group}/`))
      throw new BadInput(`it is a ${event.apiVersion} ${event.kind}, not an Event`);
    return event;
  } catch (error) {
    throw error instanceof BadInput ? new Unreadable(FILE, manifest.lineAt(), `${messageOf(error)}.`) : error;
  }
}

/** Traces an Event that does not exist, against the CRs that the viewer may see. Nothing is written or remembered. */
export const composeView = defineView(
  z.object({
    event: z.string().max(100_000).describe("The Event, as YAML or JSON."),
    on: z.enum(ACTIONS).default("create").describe("What happens to the Event."),
    ...focusParams,
  }),
  (context, { event, on, operator: id, semantics = context.settings.semantics, ...focus }) => {
    const operator = operatorNamed(context, id);
    const occurrence = { action: on, kind: KINDS.Event, object: readEventText(event), at: context.now };
    const observation = observe(context.cluster, operator, occurrence);
    if (!observation)
      throw new BadInput(
        `The operator ${operator.name} declares no observe.events, so no Event triggers it.`,
      );
    return { trace: traceOf(withMerges(observation, new Set(), semantics), semantics, focus) };
  },
);
