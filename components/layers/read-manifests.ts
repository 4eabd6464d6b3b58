import type { ParamsOf } from "@/lib/api/registry";
import { TooLarge } from "@/lib/base/errors";
import { decodeFile, formatOf, type TextFile } from "@/lib/input/file";
import { MEGABYTE } from "@/lib/input/limits";
import { isDump, withoutSecrets } from "@/lib/preview/input";
import type { PreviewDraft } from "./use-preview";

const MOST_BYTES = 20 * MEGABYTE;

const isTooLarge = (files: File[]): boolean =>
  files.reduce((bytes, { size }) => bytes + size, 0) > MOST_BYTES;

export async function readChosen(files: File[]): Promise<TextFile[]> {
  if (isTooLarge(files))
    throw new TooLarge(
      `That is over the limit of ${MOST_BYTES / MEGABYTE} MB. For more, use sluice preview.`,
    );
  return Promise.all(
    files.map(async (file) => decodeFile(file.name, new Uint8Array(await file.arrayBuffer()))),
  );
}

/** A snapshot can be dropped on any screen, and this one is no exception. It must not be sent to the server. */
export async function holdsSnapshot(files: File[]): Promise<boolean> {
  if (isTooLarge(files)) return true;
  try {
    const starts = await Promise.all(files.map((file) => file.slice(0, 512).arrayBuffer()));
    return starts.some((start) => formatOf(new Uint8Array(start))) || (await readChosen(files)).some(isDump);
  } catch {
    // The panel says what is wrong with it.
    return false;
  }
}

export function questionFor({
  files,
  pasted,
  target,
  dryRun,
}: PreviewDraft): ParamsOf<"preview"> | undefined {
  const all = [...files, ...(pasted.trim() ? [{ name: "Pasted manifests", text: pasted }] : [])];
  return all.length > 0
    ? { manifests: all.map(withoutSecrets), for: target || undefined, dryRun }
    : undefined;
}
