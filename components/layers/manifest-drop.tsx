import { GitPullRequestArrow } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { Toast } from "@/components/ui/toast";
import { useEstate } from "./estate";
import { isSnapshot, usePreviewDraft } from "./use-preview";

/** Drops the files again where the shell listens, which opens them and tells of any error. */
function offerAsSnapshot(files: File[]): void {
  const dataTransfer = new DataTransfer();
  for (const file of files) dataTransfer.items.add(file);
  window.dispatchEvent(new window.DragEvent("drop", { dataTransfer, cancelable: true }));
}

/** Previews the manifests that are dropped on it. */
export function ManifestDrop({ className, children }: { className: string; children: ReactNode }): ReactNode {
  const { go } = useEstate();
  const { addFiles } = usePreviewDraft();
  const [isOver, setIsOver] = useState(false);

  async function take(files: File[]): Promise<void> {
    if (await isSnapshot(files)) return offerAsSnapshot(files);
    go({ panel: "preview", focus: null, drop: null });
    await addFiles(files);
  }

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setIsOver(event.type === "dragover");
    if (event.type === "drop") void take([...event.dataTransfer.files]);
  }

  return (
    <div className={className} onDragOver={onDrag} onDragLeave={onDrag} onDrop={onDrag}>
      {children}
      {isOver && (
        <Toast icon={GitPullRequestArrow} title="Drop rendered manifests to preview them">
          Nothing is written. A snapshot is opened in your browser instead.
        </Toast>
      )}
    </div>
  );
}
