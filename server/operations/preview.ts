import pLimit from "p-limit";
import { NO_DRY_RUN, questionOf } from "@/lib/api/preview/view";
import { OPERATIONS, type ReplyOf } from "@/lib/api/registry";
import { BadInput, SluiceError } from "@/lib/base/errors";
import { Survey } from "@/lib/flux/impact/survey";
import { parseWith } from "@/lib/input/schema";
import type { Grouped } from "@/lib/preview/group";
import { forecastOf } from "@/lib/preview/preview";
import { type Desired, proposalOf } from "@/lib/preview/proposal";
import { type DryRunAnswer, type DryRunAnswers, toDryRun } from "@/lib/preview/refusals";
import { kindOf } from "@/lib/store/kinds";
import { ApiError } from "@/server/kube/api";
import { objectPath } from "@/server/kube/paths";
import { inSlices } from "@/server/slices";
import type { Caller } from "./answer";
import { surveyed } from "./surveyed";

const CONCURRENT_DRY_RUNS = 8;
const MOST_DRY_RUNS = 2000;

// As kustomize-controller applies, so that a field which leaves the manifest leaves the object too.
const AS_FLUX = { fieldManager: "kustomize-controller", force: "true" };

async function dryRunAs(
  { source, identity, readOnly, signal, context }: Caller,
  grouped: Grouped,
): Promise<DryRunAnswers> {
  const { api } = source;
  const gateway = source.gateway?.(identity);
  if (!api || !gateway || source.info.rewound) throw new BadInput(NO_DRY_RUN);
  // It stores nothing. But it needs the right to write, and it calls the admission webhooks.
  if (readOnly)
    throw new SluiceError(403, "read-only", "A dry-run is off: Sluice was started with --read-only.");
  const served = await gateway.servedKinds();
  const kinds = new Map(served.map((kind) => [kind.id, kind]));
  const proposal = await surveyed(
    context().cluster,
    gateway,
    (survey: Survey) => proposalOf(survey, grouped),
    signal,
  );

  const send = async ({ manifest, ref }: Desired, at: number): Promise<DryRunAnswer> => {
    const kind = kinds.get(kindOf(manifest).id);
    if (!kind?.plural) return {};
    if (at >= MOST_DRY_RUNS)
      return { status: 429, message: `The dry-run stops at ${MOST_DRY_RUNS} objects.` };
    signal?.throwIfAborted();
    try {
      const version = manifest.apiVersion.split("/").at(-1) ?? "";
      const path = objectPath({ ...kind, plural: kind.plural, version }, ref);
      await api.text({
        as: identity,
        method: "PATCH",
        isDryRunApply: true,
        path,
        query: AS_FLUX,
        body: manifest,
        signal,
      });
      return { status: 200 };
    } catch (error) {
      if (error instanceof BadInput) return { status: 400, message: error.message };
      if (!(error instanceof ApiError) || error.apiStatus === 0 || error.apiStatus === 401) throw error;
      return { status: error.apiStatus, message: error.message };
    }
  };
  const inTurn = pLimit(CONCURRENT_DRY_RUNS);
  const answers = toDryRun(proposal).map((desired, at) =>
    inTurn(async (): Promise<[string, DryRunAnswer]> => [desired.id, await send(desired, at)]),
  );
  return new Map(await Promise.all(answers).finally(() => inTurn.clearQueue()));
}

export async function previewAs(caller: Caller, given: unknown): Promise<ReplyOf<"preview">> {
  const { source, identity, signal } = caller;
  const context = caller.context();
  const params = parseWith(OPERATIONS.preview.params, given);
  const read = questionOf(context.cluster, params);
  const question = params.dryRun ? { ...read, answers: await dryRunAs(caller, read) } : read;
  const gateway = source.gateway?.(identity);
  const lookUp = async (survey: Survey): Promise<Survey> => {
    await inSlices(context, () => forecastOf(survey, context, question));
    return survey;
  };
  const survey = gateway
    ? await surveyed(context.cluster, gateway, lookUp, signal)
    : new Survey(context.cluster);
  return inSlices(context, () => OPERATIONS.preview.answer(context, given, { survey, question }));
}
