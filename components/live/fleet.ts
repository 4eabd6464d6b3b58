import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { addressOf, type Params } from "@/lib/api/address";
import type { FleetViewName, ParamsOf, ReplyOf } from "@/lib/api/registry";
import { SECOND } from "@/lib/base/time";
import { queryKeyOf } from "./backend";
import { useLive } from "./provider";

interface FleetOptions {
  enabled?: boolean;
  /** Keeps the last answer on screen while new parameters load, as a filter should. */
  keepPrevious?: boolean;
  every?: number;
}

/** A view of all clusters, asked again for as long as the caller is mounted and the tab is in sight. */
export function useFleetView<Name extends FleetViewName>(
  name: Name,
  params: ParamsOf<Name> & Params,
  { enabled = true, keepPrevious, every = 2 * SECOND }: FleetOptions = {},
): UseQueryResult<ReplyOf<Name>> {
  const { at, backendOf } = useLive();
  return useQuery<ReplyOf<Name>>(
    {
      queryKey: queryKeyOf(addressOf(name, params)),
      enabled,
      // The past does not change.
      refetchInterval: at === undefined && every,
      refetchOnWindowFocus: at === undefined,
      staleTime: SECOND,
      placeholderData: keepPrevious ? keepPreviousData : undefined,
    },
    backendOf().queries,
  );
}

/** The fleet's inbox without filters. */
export const FLEET_INBOX = {
  advice: "without",
  cap: 0,
  offset: 0,
  limit: 100,
} satisfies ParamsOf<"fleet/findings">;

/** What the frame shows around a page about the fleet. The inbox and the Fleet screen share this one question. */
export function useFleetSummary(): UseQueryResult<ReplyOf<"fleet/findings">> | undefined {
  const { isFleetWide } = useLive();
  const query = useFleetView("fleet/findings", FLEET_INBOX, { enabled: isFleetWide });
  return isFleetWide ? query : undefined;
}
