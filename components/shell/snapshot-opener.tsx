"use client";

import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, type Ref, useEffect, useState } from "react";
import { useLive } from "@/components/live/provider";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Toast } from "@/components/ui/toast";
import { noteLeaving } from "@/components/live/settle-address";

/** Whether files are being dragged over a part of the page that does not take them itself. */
function useDroppedFiles(onDrop: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const onDrag = (event: DragEvent): void => {
      const ours = !event.defaultPrevented && event.dataTransfer?.types.includes("Files") === true;
      setDragging(ours && event.type === "dragover");
      if (!ours) return;
      event.preventDefault();
      if (event.type === "drop") onDrop([...(event.dataTransfer?.files ?? [])]);
    };
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      window.addEventListener(type, onDrag, stop);
    return () => stop.abort();
  }, [onDrop]);
  return dragging;
}

/** Opens snapshot files that are dropped anywhere, or chosen through `picker`. */
export function SnapshotOpener({ picker }: { picker: Ref<HTMLInputElement> }): ReactNode {
  const router = useRouter();
  const { mutate, reset, error, isPending } = useMutation({
    mutationFn: useLive().openFiles,
    onSuccess: () => {
      noteLeaving("/");
      router.push("/");
    },
  });
  const dragging = useDroppedFiles(mutate);
  return (
    <>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        aria-label="Snapshot files"
        onChange={({ target }) => {
          if (target.files?.length) mutate([...target.files]);
          target.value = "";
        }}
      />
      {(dragging || isPending) && (
        <Toast icon={FileUp} title={isPending ? "Reading the snapshot" : "Drop to open as a snapshot"}>
          It is read in your browser, and not uploaded.
        </Toast>
      )}
      {error && (
        <Dialog title="That file could not be opened" onClose={reset}>
          <Callout tone="critical">{error.message}</Callout>
        </Dialog>
      )}
    </>
  );
}
