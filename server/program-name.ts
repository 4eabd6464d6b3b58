import { basename } from "node:path";

/** kubectl runs a plugin by its file's name. */
export const PROGRAM = basename(process.argv[1] ?? "").startsWith("kubectl-") ? "kubectl sluice" : "sluice";

/** For Sluice's own sentences and examples, never for cluster text. */
export function asCalled(text: string): string {
  return text.replace(/(?<=^|[\s`(])sluice(?= |$)/gm, PROGRAM);
}
