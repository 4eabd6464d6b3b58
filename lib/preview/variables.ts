import { listAt, valueAt } from "@/lib/base/fields";
import { groupOfRef } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";

// `kustomize build` leaves `${name}` as it is. `flux build --dry-run` reads no ConfigMap or Secret, and leaves a gap.

const VARIABLE = /\$\{[^}]{0,4000}\}/g;
const GAP = /^(?=[-./:])|(?<=[-./:])$|(?<=[-.])(?=[-.])/g;

/** The known pieces of a value that substitution will complete, in order. Undefined for a value that is final. */
function piecesOf(layer: KubeObject | undefined, value: string): string[] | undefined {
  if (valueAt(layer, "spec", "postBuild") === undefined) return undefined;
  const mayHaveGaps = listAt(layer, "spec", "postBuild", "substituteFrom").length > 0;
  if (mayHaveGaps && value === "") return ["", ""];
  const marked = value.replace(VARIABLE, "\0");
  const pieces = (mayHaveGaps ? marked.replace(GAP, "\0") : marked).split("\0");
  return pieces.length > 1 ? pieces : undefined;
}

/** Whether any text in a value still awaits a variable of this Kustomization. */
export function awaitsVariable(layer: KubeObject | undefined, value: unknown): boolean {
  if (typeof value === "string") return piecesOf(layer, value) !== undefined;
  if (value === null) return piecesOf(layer, "") !== undefined;
  return typeof value === "object" && Object.values(value).some((inner) => awaitsVariable(layer, inner));
}

function fits(pieces: string[] | undefined, written: string, actual: string): boolean {
  if (!pieces) return written === actual;
  let from = 0;
  const isInOrder = pieces.every((piece) => {
    const at = actual.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
  return isInOrder && actual.startsWith(pieces[0] ?? "") && actual.endsWith(pieces.at(-1) ?? "");
}

/** Whether a manifest whose name or namespace is not final may turn out to be this object. */
export function mayBecome(layer: KubeObject | undefined, written: Ref, actual: Ref): boolean {
  return (
    written.kind === actual.kind &&
    groupOfRef(written) === groupOfRef(actual) &&
    fits(piecesOf(layer, written.name), written.name, actual.name) &&
    (!written.namespace ||
      fits(piecesOf(layer, written.namespace), written.namespace, actual.namespace ?? ""))
  );
}
