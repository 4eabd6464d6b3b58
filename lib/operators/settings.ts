import type { TextFile } from "@/lib/input/file";

export const SEMANTICS = ["documented", "runtime"] as const;

/** Orkestra's manual and its code disagree on gates. This says which one to follow. */
export type Semantics = (typeof SEMANTICS)[number];

export interface OperatorSettings {
  semantics: Semantics;
  /** From `--katalog`: they add to, or override, those found in the cluster. */
  katalogs: readonly TextFile[];
  /** From `--runtime-url`: `URL`, or `KATALOG=URL`. They replace the API server's Pod proxy. */
  runtimeUrls?: readonly string[];
}

export const DEFAULT_SETTINGS: OperatorSettings = { semantics: "documented", katalogs: [] };
