import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Place } from "@/components/live/place";
import { useLive } from "@/components/live/provider";
import { request } from "@/components/live/request";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog } from "@/components/ui/dialog";
import { Toast } from "@/components/ui/toast";
import { MINUTE } from "@/lib/base/time";

/** A plain link would save an error, a sign-in page or half a file without a word. */
async function saveSnapshot(place: Place): Promise<void> {
  const response = await request("snapshot", place);
  const file = await response.blob().catch(() => {
    throw new Error("The connection was lost before the whole snapshot had arrived, so nothing was saved.");
  });
  const [, download = "sluice.json"] =
    /filename="([^"]+)"/.exec(response.headers.get("content-disposition") ?? "") ?? [];
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), MINUTE);
}

/** Render `progress`, which also reports a failure. */
export function useSnapshotDownload(): { download: () => void; progress: ReactNode } {
  const { mutate, reset, error, isPending } = useMutation({ mutationFn: saveSnapshot });
  const { at, cluster } = useLive();
  const download = (): void => mutate({ at, cluster });
  const progress = error ? (
    <Dialog
      title="The snapshot could not be downloaded"
      onClose={reset}
      footer={<Button onClick={download}>Try again</Button>}
    >
      <Callout tone="critical">{error.message}</Callout>
    </Dialog>
  ) : (
    isPending && (
      <Toast icon={Download} title="Downloading the snapshot">
        It is saved once all of it has arrived.
      </Toast>
    )
  );
  return { download, progress };
}
