import { SluiceError } from "@/lib/base/errors";
import type { Scope } from "@/lib/store/scope";
import type { Gateway } from "@/server/kube/api";
import type { Identity } from "@/server/kube/identity";
import { whoAmI } from "@/server/kube/who-am-i";
import type { Source } from "@/server/sources/source";
import type { ActionRecord } from "@/lib/history/records";

export class ReadOnly extends SluiceError {
  constructor() {
    super(403, "read-only", "Actions are off: Sluice was started with --read-only.");
  }
}

/** Who acts, and on what. */
export interface Actor {
  source: Source;
  identity: Identity;
  /** For the log, the Event and the suspension. */
  name: string;
  /** The viewer's rights as last checked. */
  scope: Scope;
  readOnly: boolean;
  /** Puts a write into the history. */
  record?: (action: ActionRecord) => void;
  /** Collects the Events still being written, for a command that must not exit before they are. */
  unfinished?: Promise<void>[];
}

/** The viewer or, without SSO, the user of Sluice's own credentials. */
export async function actorName({ api }: Source, identity: Identity): Promise<string> {
  if (identity.via !== "own-account") return identity.user;
  // An action does not fail for want of a name. The demo has no API server, and one before 1.28 no such review.
  const review = api && (await whoAmI(api, identity).catch(() => undefined));
  return review?.user ?? "the local user";
}

/** Every write gets its gateway here. */
export function writableGateway({ source, identity, readOnly }: Omit<Actor, "name">): Gateway {
  if (source.info.rewound) throw new SluiceError(403, "rewound", "This is the past, so actions are off.");
  if (!source.gateway) {
    throw new SluiceError(403, "snapshot", "This is a snapshot, so there is no cluster to act on.");
  }
  if (readOnly) throw new ReadOnly();
  return source.gateway(identity);
}
