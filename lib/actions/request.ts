import { z } from "zod";
import { acceptsSteps, type Step } from "@/lib/flux/steps";
import { knownKindOf } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { redactText } from "@/lib/store/redact";
import { parseKind, refTo } from "@/lib/store/ref";
import { MOST_SELECTED, MOST_STEPS, REASON_LENGTH } from "./limits";

const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?$/, "is not a Kubernetes name");

const anyRef = z.object({
  apiVersion: z.string().max(300).optional(),
  group: z.string().max(253).optional(),
  kind: z.string().max(320),
  namespace: z.string().max(253).optional(),
  name: z.string().max(253),
});

const actionableRef = anyRef
  .extend({ namespace: objectName, name: objectName })
  .transform((ref, context): Ref => {
    const kind = knownKindOf({ ...ref, ...parseKind(ref.kind) });
    if (kind && acceptsSteps({ ...ref, kind: kind.kind })) return refTo(kind, ref.namespace, ref.name);
    context.addIssue(
      `Flux cannot reconcile, suspend or resume a ${[ref.apiVersion, ref.kind].join(" ").trim()}`,
    );
    return z.NEVER;
  })
  .describe("The Flux object.");

const action = z.enum(["reconcile", "suspend", "resume"]).describe("What to do.");
const helmOptions = {
  force: z
    .boolean()
    .optional()
    .describe("Force a HelmRelease to install or upgrade, as `flux reconcile --force` does."),
  reset: z
    .boolean()
    .optional()
    .describe("Reset a HelmRelease's count of failures, as `flux reconcile --reset` does."),
};

// The reason is written to the cluster and to the log, where a pasted credential would stay.
const reason = z
  .string()
  .trim()
  .max(REASON_LENGTH)
  .transform((text) => redactText(text) || undefined)
  .optional()
  .describe("Why, for the Event and the history.");

const optionsFit = (step: Step): boolean =>
  !(step.force || step.reset) || (step.ref.kind === "HelmRelease" && step.action !== "suspend");
const OPTIONS_MISFIT = "force and reset are only for reconciling or resuming a HelmRelease";

export const actionRequest = z
  .object({ action, ref: actionableRef, reason, ...helmOptions })
  .refine(optionsFit, OPTIONS_MISFIT);

export const planRequest = z
  .object({
    finding: z.string().optional().describe("A finding's `id`, to plan its fix. Give this or `refs`."),
    action: action.default("reconcile"),
    refs: z
      .array(anyRef)
      .max(MOST_SELECTED, `a plan takes at most ${MOST_SELECTED} objects`)
      .default([])
      .describe("The Flux objects to act on."),
    reach: z
      .enum(["alone", "source", "whole"])
      .default("alone")
      .describe(
        "For `reconcile`: only the object, also its source, or also its parent and that one's source.",
      ),
    ...helmOptions,
  })
  .refine(({ finding, refs }) => (finding === undefined) === refs.length > 0, "give either refs or finding");

const orderedStep = z
  .object({
    action,
    ref: actionableRef,
    ...helmOptions,
    asParent: z.boolean().optional(),
    after: z.array(z.number().int().min(0)).optional(),
  })
  .refine(optionsFit, OPTIONS_MISFIT);

export const runRequest = z.object({
  steps: z
    .array(orderedStep)
    .min(1)
    .max(MOST_STEPS)
    .transform((steps) =>
      steps.map((step, index) => ({ ...step, after: step.after ?? (index > 0 ? [index - 1] : []) })),
    )
    .refine(
      (steps) => steps.every(({ after }, index) => after.every((earlier) => earlier < index)),
      "a step can only come after earlier steps",
    )
    .describe(
      "The steps, as `actions/plan` gives them. A step runs after those whose indexes its `after` lists, by default the one before it.",
    ),
  reason,
  timeoutSeconds: z.number().positive().max(3600).optional().describe("How long to wait for each step."),
});

export type PlanRequest = z.output<typeof planRequest>;
export type RunRequest = z.output<typeof runRequest>;
