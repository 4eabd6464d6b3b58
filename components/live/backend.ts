import { QueryClient, type QueryKey } from "@tanstack/react-query";
import { request, statusOf, UNREACHABLE } from "./request";
import { LiveStream } from "./stream";

/** Where the pages' answers come from: the server, or a worker that holds a dropped snapshot. */
export interface Backend {
  queries: QueryClient;
  stream?: LiveStream;
}

export type Ask = (address: string, body: unknown, signal: AbortSignal) => Promise<unknown>;

export function queryKeyOf(address: string, body?: unknown): QueryKey {
  return body === undefined ? [address] : [address, body];
}

/** Every query is named by its address, so one function serves them all. Nothing polls. */
export function queriesFor(ask: Ask): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: {
        queryFn: ({ queryKey: [address, body], signal }) => ask(String(address), body, signal),
        networkMode: "always",
        refetchOnWindowFocus: false,
        gcTime: 60_000,
        retry: (failures, error) => failures < 2 && [UNREACHABLE, 429].includes(statusOf(error) ?? -1),
      },
      mutations: { networkMode: "always" },
    },
  });
}

export function serverBackend(): Backend {
  const queries = queriesFor(async (address, body, signal) => {
    const fetched: unknown = await (await request(address, { body, signal })).json();
    // The stream may have overtaken this request, and its patches build on its own copy.
    return (body === undefined ? stream.latest(address) : undefined) ?? fetched;
  });
  const stream: LiveStream = new LiveStream({
    store: (view, reply) => queries.setQueryData(queryKeyOf(view), reply),
    failed: (view) => void queries.invalidateQueries({ queryKey: queryKeyOf(view), exact: true }),
    recovered: () => void queries.invalidateQueries({ predicate: (query) => query.state.status === "error" }),
  });
  return { queries, stream };
}
