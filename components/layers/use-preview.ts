import type { UseQueryResult } from "@tanstack/react-query";
import { useMemo } from "react";
import { draftHook } from "@/components/live/draft";
import { useQuestion } from "@/components/live/hooks";
import type { PreviewReply } from "@/lib/api/preview/view";
import type { ParamsOf } from "@/lib/api/registry";
import { messageOf } from "@/lib/base/errors";
import { compareText } from "@/lib/base/words";
import type { GraphNode } from "@/lib/flux/graph/node";
import type { TextFile } from "@/lib/input/file";

export interface PreviewDraft {
  files: TextFile[];
  pasted: string;
  /** The id of the Kustomization, for manifests without owner labels. */
  target: string;
  dryRun: boolean;
  /** What was last sent. It holds no Secret's values. */
  asked?: ParamsOf<"preview">;
  /** Why the input could not be read. */
  problem?: string;
}

export const EMPTY_DRAFT: PreviewDraft = { files: [], pasted: "", target: "", dryRun: false };

const useDraft = draftHook<PreviewDraft>();

// The YAML parser loads with the first preview.
const loadReader = (): Promise<typeof import("./read-manifests")> => import("./read-manifests");

export interface Previewing {
  draft: PreviewDraft;
  edit: (changes: Partial<PreviewDraft>) => void;
  /** Edits the draft, and asks for its preview. */
  submit: (changes?: Partial<PreviewDraft>) => Promise<PreviewDraft["asked"]>;
  /** Adds files to the draft, in place of their namesakes, and asks. */
  addFiles: (files: File[]) => Promise<void>;
}

export function usePreviewDraft(): Previewing {
  const [draft = EMPTY_DRAFT, setDraft] = useDraft();
  const submit: Previewing["submit"] = async (changes) => {
    const next = { ...draft, ...changes, asked: undefined, problem: undefined };
    try {
      const asked = (await loadReader()).questionFor(next);
      setDraft({ ...next, asked });
      return asked;
    } catch (error) {
      setDraft({ ...next, problem: messageOf(error) });
      return undefined;
    }
  };
  const addFiles: Previewing["addFiles"] = async (chosen) => {
    try {
      const added = await (await loadReader()).readChosen(chosen);
      const others = draft.files.filter(({ name }) => !added.some((file) => file.name === name));
      await submit({ files: [...others, ...added] });
    } catch (error) {
      setDraft({ ...draft, asked: undefined, problem: messageOf(error) });
    }
  };
  return { draft, edit: (changes) => setDraft({ ...draft, ...changes }), submit, addFiles };
}

export const isSnapshot = async (files: File[]): Promise<boolean> =>
  (await loadReader()).holdsSnapshot(files);

/** The panel and the graph ask the same question, and so share one answer. */
export function usePreview(isOpen: boolean): UseQueryResult<PreviewReply> {
  const [draft] = useDraft();
  return useQuestion("preview", isOpen ? draft?.asked : undefined);
}

/** The graph with what the change adds and alters. What it deletes is still drawn. */
export function usePreviewedNodes(nodes: readonly GraphNode[], isOpen: boolean): readonly GraphNode[] {
  const changed = usePreview(isOpen).data?.graph;
  return useMemo(() => {
    if (!changed?.length) return nodes;
    const byId = new Map([...nodes, ...changed].map((node) => [node.id, node]));
    return [...byId.values()].sort((left, right) => compareText(left.id, right.id));
  }, [nodes, changed]);
}
