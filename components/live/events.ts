import { createParser } from "eventsource-parser";

/** Reads server-sent events that carry JSON, to the end. Unlike `EventSource`, `fetch` reports a 401. */
export async function readEvents(
  response: Response,
  onEvent: (name: string, data: unknown) => void,
  onBytes?: () => void,
): Promise<void> {
  const parser = createParser({ onEvent: ({ event = "message", data }) => onEvent(event, JSON.parse(data)) });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    onBytes?.();
    parser.feed(chunk.value);
  }
}
