import { type Backend, queriesFor } from "./backend";
import { errorFrom } from "./request";
import type { Answer, Question } from "./snapshot.worker";

export interface DroppedSnapshot extends Backend {
  id: number;
  close(): void;
}

function ask(worker: Worker, question: Question): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<Answer>) => {
      port1.close();
      if ("reply" in data) resolve(data.reply);
      else reject(errorFrom(data.failure));
    };
    worker.onerror = () =>
      reject(new Error("The browser could not run the snapshot reader. Try sluice --snapshot FILE."));
    worker.postMessage(question, [port2]);
  });
}

export async function openDropped(files: File[]): Promise<DroppedSnapshot> {
  const worker = new Worker(new URL("./snapshot.worker.ts", import.meta.url), { type: "module" });
  await ask(worker, { files }).catch((error: unknown) => {
    worker.terminate();
    throw error;
  });
  return {
    id: Date.now(),
    queries: queriesFor((address, body) => ask(worker, { address, body })),
    close: () => worker.terminate(),
  };
}
