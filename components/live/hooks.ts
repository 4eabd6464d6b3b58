import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useEffect, useSyncExternalStore } from "react";
import { addressOf, type Params } from "@/lib/api/address";
import type { ParamsOf, ReplyOf, ViewName } from "@/lib/api/registry";
import type { Session } from "@/lib/api/shell/session";
import { HOUR, SECOND } from "@/lib/base/time";
import type { Ref } from "@/lib/store/object";
import { queryKeyOf } from "./backend";
import { useFleetSummary } from "./fleet";
import { useLive } from "./provider";
import { isClusterAway, SIGNED_OUT, statusOf } from "./request";
import type { Link } from "./stream";

export interface QueryOptions {
  enabled?: boolean;
  /** Keeps the last answer on screen while new parameters load, as a filter should. */
  keepPrevious?: boolean;
  /** The answer never changes, so a screen that returns to it within the hour does not ask again. */
  isFinal?: boolean;
}

function useAddress<Reply>(address: string, body: unknown, options: QueryOptions): UseQueryResult<Reply> {
  return useQuery<Reply>({
    queryKey: queryKeyOf(address, body),
    enabled: options.enabled,
    placeholderData: options.keepPrevious ? keepPreviousData : undefined,
    ...(options.isFinal && { staleTime: Infinity, gcTime: HOUR }),
  });
}

/** A `GET` view, kept current by the stream for as long as the caller is mounted. */
export function useView<Name extends ViewName>(
  name: Name,
  params: ParamsOf<Name> & Params,
  options: QueryOptions & { live?: boolean } = {},
): UseQueryResult<ReplyOf<Name>> {
  const { stream } = useLive().backend;
  const address = addressOf(name, params);
  const follows = options.enabled !== false && options.live !== false;
  useEffect(() => (follows ? stream?.follow(address) : undefined), [stream, address, follows]);
  return useAddress(address, undefined, options);
}

/** A `POST` view, asked once per question. Pass undefined until there is one. */
export function useQuestion<Name extends ViewName>(
  name: Name,
  question: ParamsOf<Name> | undefined,
  options: QueryOptions = {},
): UseQueryResult<ReplyOf<Name>> {
  return useAddress(name, question, { ...options, enabled: question !== undefined });
}

const whileFailing = ({ state }: { state: { status: string } }): number | false =>
  state.status === "error" && 5 * SECOND;

export function useSessionQuery(): UseQueryResult<Session> {
  // In a fleet there may be no stream to say that a cluster is back.
  const refetchInterval = useLive().fleet.length > 0 && whileFailing;
  return useQuery<Session>({ queryKey: queryKeyOf("session"), staleTime: Infinity, refetchInterval });
}

/** For a part that reads the summary of a cluster that no stream follows. */
export function useUnfollowedSummary(): void {
  useQuery({ queryKey: queryKeyOf("summary"), refetchInterval: whileFailing });
}

export function useSession(): Session | undefined {
  return useSessionQuery().data;
}

function useSummaryQuery(): UseQueryResult<ReplyOf<"summary">> {
  const enabled = !useLive().isFleetWide;
  return useQuery({ queryKey: queryKeyOf("summary"), staleTime: Infinity, retryOnMount: false, enabled });
}

/** The shell follows this view, so reading it costs no request. A page about the whole fleet has none. */
export function useSummary(): ReplyOf<"summary"> | undefined {
  return useSummaryQuery().data;
}

/** Why the cluster that the address names shows nothing at all: it is away, refuses the viewer, or does not exist. */
export function useClusterRefusal(): Error | undefined {
  const { cluster, fleet, at } = useLive();
  const { data, error } = useSummaryQuery();
  if (!cluster || data || !error) return undefined;
  if (!fleet.includes(cluster)) return statusOf(error) === 404 ? error : undefined;
  // In the past, it may be the moment that is missing.
  return statusOf(error) === 403 || (at === undefined && isClusterAway(error)) ? error : undefined;
}

/** Whether to offer actions on an object. The API server still has the last word. */
export function useMayPatch(): (ref: Ref) => boolean {
  const session = useSession();
  const summary = useSummary();
  const { at } = useLive();
  return ({ kind, namespace = "" }) => {
    const grant = session?.readOnly === false && at === undefined ? summary?.patchable[kind] : undefined;
    return grant === "all" || (Array.isArray(grant) && grant.includes(namespace));
  };
}

const NO_STREAM: Link = { state: "connecting" };
const noStream = (): Link => NO_STREAM;
const noChanges = () => (): void => undefined;

export function useLink(): Link {
  const { stream } = useLive().backend;
  const streamed = useSyncExternalStore(stream?.subscribe ?? noChanges, stream?.link ?? noStream, noStream);
  const polled = useFleetSummary();
  if (!polled) return streamed;
  if (!polled.error) return { state: polled.data ? "live" : "connecting" };
  const state = statusOf(polled.error) === SIGNED_OUT ? "signed-out" : "lost";
  return { state, lastHeard: polled.dataUpdatedAt || polled.errorUpdatedAt };
}
