import { FileText, FileUp, X } from "lucide-react";
import { type ReactNode, useMemo, useRef } from "react";
import { useEstate } from "@/components/layers/estate";
import { EMPTY_DRAFT, usePreviewDraft } from "@/components/layers/use-preview";
import { useSession, useSummary } from "@/components/live/hooks";
import { Button, IconButton } from "@/components/ui/button";
import { Checkbox, Field, Select, TextArea } from "@/components/ui/inputs";
import { isEqual } from "@/lib/base/fields";

const PREFIX = "Kustomization/";

/** `onRepeat`: the same input is asked about again, since the cluster moves on. */
export function PreviewForm({ onRepeat }: { onRepeat: () => void }): ReactNode {
  const { nodes } = useEstate();
  const { draft, edit, submit, addFiles } = usePreviewDraft();
  const { files, pasted, target, dryRun } = draft;
  const picker = useRef<HTMLInputElement>(null);
  const isLive = useSummary()?.source.mode === "live";
  const mayDryRun = !useSession()?.readOnly && isLive;
  const hasInput = files.length > 0 || pasted.trim() !== "";
  const choices = useMemo(
    () => [
      { value: "", label: "As their owner labels say" },
      ...nodes.flatMap(({ id }) =>
        id.startsWith(PREFIX) ? { value: id, label: id.slice(PREFIX.length) } : [],
      ),
    ],
    [nodes],
  );
  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        void submit({ dryRun: dryRun && mayDryRun }).then(
          (asked) => asked && isEqual(asked, draft.asked) && onRepeat(),
        );
      }}
    >
      {files.length > 0 && (
        <ul aria-label="Files" className="divide-y rounded-md border">
          {files.map((file) => (
            <li key={file.name} className="flex items-center gap-2 py-0.5 pr-0.5 pl-2.5">
              <FileText aria-hidden className="size-3.5 shrink-0 text-muted" />
              <span className="min-w-0 flex-1 truncate font-mono text-xs">{file.name}</span>
              <IconButton
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() => void submit({ files: files.filter((other) => other !== file) })}
              />
            </li>
          ))}
        </ul>
      )}
      {(files.length === 0 || pasted !== "") && (
        <Field label="Rendered manifests">
          <TextArea
            rows={draft.asked ? 3 : 8}
            value={pasted}
            placeholder="# Paste or drop the output of flux build"
            onChange={(event) => edit({ pasted: event.target.value })}
          />
        </Field>
      )}
      <Field label="Applied by">
        <Select
          label="Applied by"
          value={target}
          choices={choices}
          onChange={(id) => void submit({ target: id })}
        />
      </Field>
      {mayDryRun && (
        <Checkbox
          label="Add the API server's dry-run, as me"
          value={dryRun}
          onChange={(checked) => edit({ dryRun: checked })}
        />
      )}
      <div className="flex gap-2">
        <Button type="submit" variant="primary" disabled={!hasInput}>
          Preview
        </Button>
        <Button icon={FileUp} onClick={() => picker.current?.click()}>
          Choose files
        </Button>
        {hasInput && (
          <Button variant="ghost" className="ml-auto" onClick={() => void submit(EMPTY_DRAFT)}>
            Clear
          </Button>
        )}
      </div>
      <input
        ref={picker}
        hidden
        multiple
        type="file"
        aria-label="Manifest files"
        onChange={({ target: input }) => {
          void addFiles([...(input.files ?? [])]);
          input.value = "";
        }}
      />
    </form>
  );
}
