import { readPattern } from "@/lib/base/pattern";

const PIECES: Partial<Record<string, string>> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** A glob as Go reads it, as the source of a regular expression. */
export function globSource(glob: string): string {
  return glob.replace(/\*\*\/|\*\*|\[[^\]]+\]|\\?[^]/g, (piece) =>
    piece.length > 2 && piece.startsWith("[")
      ? piece.replace(/^\[!/, "[^")
      : (PIECES[piece] ?? piece.slice(-1).replace(/[^\w/\P{ASCII}]/u, "\\$&")),
  );
}

/** Patterns come from the cluster, so they run in linear time. One that is invalid matches nothing, as in Flux. */
export function matcherOf(source: string): (path: string) => boolean {
  const pattern = readPattern(source);
  return (path) => !pattern.error && pattern.fills(path);
}
