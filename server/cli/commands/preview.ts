import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Command } from "commander";
import { z } from "zod";
import { previewAsMarkdown } from "@/lib/api/preview/markdown";
import type { PreviewReply } from "@/lib/api/preview/view";
import { listsOf, type PreviewSection, remarksOn, tallyOf, verdictOf } from "@/lib/api/preview/words";
import type { ParamsOf } from "@/lib/api/registry";
import { BadInput } from "@/lib/base/errors";
import type { TextFile } from "@/lib/input/file";
import { withoutSecrets } from "@/lib/preview/input";
import { readSnapshot } from "@/lib/snapshot/read";
import { parseRef, refId } from "@/lib/store/ref";
import { restrict } from "@/lib/store/restrict";
import { renderCheckout } from "@/server/checkout/render";
import { failOnOption, gate } from "@/server/cli/fail-on";
import { withHelp } from "@/server/cli/help";
import type { Reader } from "@/server/cli/reader";
import { withReader, withReaderFlags } from "@/server/cli/report";
import { paint, table, TONE_STYLES, writeText } from "@/server/cli/terminal";
import { listOption, optionsOf, repeated, switchOption } from "@/server/flags";
import { readFiles } from "@/server/sources/files";
import { inFull } from "@/server/cli/text/findings";

const options = z.object({
  for: z.string().optional(),
  output: z.enum(["text", "json", "markdown"]).default("text"),
  failOn: failOnOption,
  dryRun: switchOption,
  all: switchOption,
  snapshot: listOption,
  checkout: z.string().min(1, "expected a folder").optional(),
  source: listOption,
  branch: z.string().optional(),
  remoteBases: switchOption,
});

const MOST_LISTED = 30;

function listAsText({ title, tone, entries }: PreviewSection, all: boolean): string {
  const shown = all ? entries : entries.slice(0, MOST_LISTED);
  const rows = shown.map(({ ref, reason }) => [refId(ref), reason]);
  return [
    paint(TONE_STYLES[tone], `${title} (${entries.length})`),
    table(["OBJECT", shown.some(({ reason }) => reason) ? "WHY" : ""], rows),
    ...(shown.length < entries.length
      ? [paint("dim", `and ${entries.length - shown.length} more (--all lists them)`)]
      : []),
  ].join("\n");
}

function asText(preview: PreviewReply, now: number, all: boolean): string {
  return [
    `${paint("bold", verdictOf(preview))}\n${tallyOf(preview)}`,
    ...preview.findings.map((finding) => inFull(finding, now, all, true)),
    ...listsOf(preview).map((section) => listAsText(section, all)),
    remarksOn(preview)
      .map((remark) => paint("dim", `Note: ${remark}`))
      .join("\n"),
  ].join("\n\n");
}

/** Asks for the preview of what was rendered, prints it, and sets the exit code. No Secret's values are sent. */
async function printPreview(
  reader: Reader,
  rendered: Omit<ParamsOf<"preview">, "dryRun" | "manifests"> & { manifests?: TextFile[] },
  incomplete?: string,
): Promise<void> {
  const { output, failOn, dryRun, all } = optionsOf(previewCommand, options);
  const reply = await reader.ask("preview", {
    ...rendered,
    manifests: rendered.manifests?.map(withoutSecrets),
    builds: rendered.builds?.map((build) => {
      const name = `The build of ${typeof build.for === "string" ? build.for : refId(build.for)}`;
      if ("error" in build) return build;
      const safe = (text: string): string => withoutSecrets({ name, text }).text;
      return {
        ...build,
        manifests: safe(build.manifests),
        atOldPath: build.atOldPath && safe(build.atOldPath),
      };
    }),
    dryRun,
  });
  const preview = { ...reply, incomplete: reply.incomplete ?? incomplete };
  const { name, rewound } = reader.source;
  if (output === "json") process.stdout.write(`${JSON.stringify(preview, null, 2)}\n`);
  else if (output === "markdown")
    writeText(process.stdout, previewAsMarkdown(preview, rewound ? `${name} at ${rewound.at}` : name));
  else
    writeText(
      process.stdout,
      (rewound ? `As it was at ${rewound.at}\n\n` : "") + asText(preview, reader.now, all),
    );
  if (preview.unread) throw new BadInput(`The change could not be judged: ${preview.unread}`);
  gate(failOn, preview.counts, preview.incomplete);
}

async function previewCheckout(folder: string): Promise<void> {
  const { source, branch, remoteBases } = optionsOf(previewCommand, options);
  if (branch && source.length > 0) throw new BadInput("Give --branch or --source, not both.");
  const choice = { folder, sources: source.map(parseRef), branch, remoteBases };
  await withReader(previewCommand, async (reader) => {
    // Whoever reads the cluster, the specs of its sources and Kustomizations are in its snapshot.
    const snapshot = await text(Readable.from(await reader.snapshot()));
    const { store, scope } = readSnapshot([{ name: reader.source.name, text: snapshot }]);
    const { incomplete, ...rendered } = await renderCheckout(restrict(store.cluster(), scope), choice);
    await printPreview(reader, rendered, incomplete);
  });
}

export const previewCommand: Command = withReaderFlags(
  new Command("preview").description(
    "what merging rendered manifests would delete, move and block; writes nothing",
  ),
)
  .argument(
    "[files...]",
    "the output of flux build or kustomize build: files, folders, or - for standard input",
  )
  .option(
    "--for <ref>",
    "the Kustomization that applies manifests without owner labels: Kustomization/namespace/name",
  )
  .option(
    "--checkout <dir>",
    "instead of files, render this Git checkout with the flux CLI, for every Kustomization that reads it",
  )
  .option("--branch <name>", "with --checkout: the branch that it is merged into, if sources follow several")
  .option(
    "--source <ref>",
    "with --checkout: the source whose root that folder is, as Kind/namespace/name; repeatable (default: by the Git remotes)",
    repeated,
  )
  .option("--remote-bases", "with --checkout: let flux fetch the URLs that a kustomization.yaml names")
  .option("--dry-run", "also ask the API server for a server-side dry-run, as you; Secrets are never sent")
  .option("-o, --output <format>", "text (default), json, or markdown for a pull request comment")
  .option("--fail-on <severity>", "exit 1 on a finding of this severity or worse: warning or critical")
  .option("--all", "print whole lists and messages")
  .action(async (paths: string[]) => {
    const {
      for: target,
      snapshot,
      checkout,
      source,
      branch,
      remoteBases,
    } = optionsOf(previewCommand, options);
    if (checkout && (paths.length > 0 || target))
      throw new BadInput("--checkout renders the manifests itself, so it takes no files and no --for.");
    if (checkout) return previewCheckout(checkout);
    if (source.length > 0 || branch || remoteBases)
      throw new BadInput("--source, --branch and --remote-bases need --checkout.");
    if (paths.length === 0)
      throw new BadInput(
        "Name the rendered manifests: a file, a folder, or - for standard input. Or give --checkout.",
      );
    if (paths.includes("-") && snapshot.includes("-"))
      throw new BadInput("Standard input can hold the manifests or the snapshot, not both.");
    // A mistyped reference is reported before the cluster is read.
    if (target !== undefined) parseRef(target);
    const manifests = await readFiles(paths);
    await withReader(previewCommand, (reader) => printPreview(reader, { manifests, for: target }));
  });

withHelp(previewCommand, {
  examples: {
    "What would merging this do?": "flux build kustomization apps --path ./apps | sluice preview -",
    "Render this checkout, for every Kustomization that reads it": "sluice preview --checkout .",
    "A folder that is pushed as an OCI artifact":
      "sluice preview --checkout ./deploy --source OCIRepository/shop/manifests",
    "From kustomize, which adds no owner labels":
      "kustomize build ./apps | sluice preview --for Kustomization/flux-system/apps -",
    "A move needs the builds of both Kustomizations":
      "sluice preview old.yaml new.yaml --snapshot cluster.json",
    "As a pull request comment that gates the merge":
      "sluice preview build.yaml --dry-run -o markdown --fail-on critical",
  },
  notes: "What is given for a Kustomization is all that it will apply. The others are taken to be unchanged.",
  failsWhen:
    "--fail-on is given and there is such a finding. It exits 2, never 0, if it could not read what it was asked to judge",
});
