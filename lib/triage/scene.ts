import type { ClusterFlags } from "@/lib/base/command";
import type { OperatorHistory } from "@/lib/operators/history";
import type { OperatorSettings } from "@/lib/operators/settings";
import type { Cluster } from "@/lib/store/cluster";
import type { Ref } from "@/lib/store/object";
import type { RegistrationHistory } from "@/lib/tenants/history";
import type { AskedSince } from "@/lib/tenants/registration";
import type { Change } from "./finding";
import { derived } from "@/lib/store/derived";

/** What one replica remembers beyond the cluster's present state. A snapshot or a one-off report has none. */
export interface Recent {
  operators?: OperatorHistory;
  askedSince?: AskedSince;
  registrations?: RegistrationHistory | "forbidden";
}

/** All that a rule or a view reasons about. It is immutable. */
export interface Scene {
  /** Already cut to what the viewer may list, as is `recent`. */
  readonly cluster: Cluster;
  readonly now: number;
  readonly settings: OperatorSettings;
  readonly recent: Recent;
  /** An object's recorded changes. Results are kept while this is the same function, so new records need a new one. */
  readonly recorded?: (ref: Ref) => readonly Change[];
  readonly source?: { flags?: ClusterFlags };
}

/** For rules. `recent` as a whole moves with every Event that an operator hears, and would have them run again. */
export const queueReportsOf = derived(({ recent }: Scene) => recent.operators?.reports);
