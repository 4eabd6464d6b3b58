import type { NonEmpty } from "@/lib/base/collections";
import { BadInput, messageOf, SluiceError } from "@/lib/base/errors";
import type { OperatorSettings } from "@/lib/operators/settings";
import type { Access } from "@/server/access/access";
import { AccessUnknown, Unauthenticated } from "@/server/access/errors";
import { accessFor, type AccessSettings, identifierFor } from "@/server/access/modes";
import { TOKEN_REFUSED, tokenIdentifier } from "@/server/access/token";
import { History } from "@/server/history/history";
import type { HistoryOptions } from "@/server/history/options";
import { SharedDatabase } from "@/server/history/shared";
import type { Identity } from "@/server/kube/identity";
import { Runtime } from "@/server/runtime";
import type { Found } from "@/server/sources/source";
import { credentialsFor } from "./credentials";
import { Fleet, type FleetCluster } from "./fleet";
import { Member } from "./member";
import type { MemberOptions } from "./options";
import { UnusableContext } from "./unusable";
import { WatchedCluster } from "./watched";

const SIGN_IN_HINTS = {
  none: "Set SLUICE_TOKEN on the hub to a token that it accepts.",
  proxy: "The hub needs its proxy secret in --member-secrets, and both need --auth proxy.",
  token: "Its API server must accept your token, and both need --auth token.",
};

/** A token is good enough to ask with if any cluster takes it. */
async function whoHolds(
  clusters: readonly FleetCluster[],
  token: string,
  headers: Headers,
): Promise<Identity> {
  const attempts = clusters.flatMap((cluster) =>
    cluster instanceof WatchedCluster
      ? cluster.whoIs(headers)
      : cluster instanceof Member
        ? cluster.verify(token)
        : [],
  );
  return Promise.any(attempts).catch((error: unknown) => {
    const errors: unknown[] = error instanceof AggregateError ? error.errors : [];
    if (errors.some((one) => one instanceof SluiceError && one.status === 401))
      throw new Unauthenticated(TOKEN_REFUSED);
    throw new AccessUnknown(`No cluster can verify your sign-in at present. ${messageOf(errors[0])}`);
  });
}

function fleetIdentifier(clusters: NonEmpty<FleetCluster>, settings: AccessSettings): Access["identify"] {
  const [first, other] = clusters;
  if (first instanceof WatchedCluster && !other) return (headers) => first.whoIs(headers);
  if (settings.auth !== "token") return identifierFor(settings.auth, settings);
  return tokenIdentifier((token, headers) => whoHolds(clusters, token, headers), settings.tokenHeader);
}

export interface FleetOptions {
  found: readonly Found[];
  members: readonly MemberOptions[];
  settings: OperatorSettings;
  access: AccessSettings;
  history: HistoryOptions;
}

/** The clusters of this process come first. Nothing is started. */
export function assembleFleet({ found, members, settings, access, history: keeping }: FleetOptions): Fleet {
  const database = new SharedDatabase(keeping.maxSize);
  const credentials = credentialsFor(access);
  const [first, ...others] = [
    ...found.map((one) => {
      if (!one.source) return new UnusableContext(one.name, one.problem);
      const runtime = new Runtime(one.source, settings);
      const history = new History(runtime, keeping, database);
      return new WatchedCluster(
        runtime,
        history,
        accessFor(runtime, access, () => history.kindIds),
      );
    }),
    ...members.map((member) => new Member(member, credentials, SIGN_IN_HINTS[access.auth])),
  ];
  if (!first) throw new BadInput("There is no cluster to serve.");
  const clusters: NonEmpty<FleetCluster> = [first, ...others];
  const twice = clusters.find(({ name }, index) => clusters.findIndex((one) => one.name === name) < index);
  if (twice)
    throw new BadInput(
      `Two clusters are named "${twice.name}". Give the member another name, or use --cluster-name.`,
    );
  return new Fleet(clusters, fleetIdentifier(clusters, access), ({ identity, headers }) =>
    credentials(identity, headers),
  );
}
