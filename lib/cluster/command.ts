import type { Ref } from "./object";

function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command line that is safe to paste, whatever the cluster has named its objects. */
export function commandLine(...words: string[]): string {
  return words.map(quote).join(" ");
}

/** `kubectl -n NAMESPACE VERB kind NAME ...`; cluster-scoped objects take no namespace. */
export function kubectl(verb: string, { kind, namespace, name }: Ref, ...rest: string[]): string {
  return commandLine(
    "kubectl",
    ...(namespace ? ["-n", namespace] : []),
    verb,
    kind.toLowerCase(),
    name,
    ...rest,
  );
}
