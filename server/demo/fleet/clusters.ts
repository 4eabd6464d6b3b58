// Three clusters that follow one repository. A commit is pushed in all of them, so only `SHARED` may push.
import { HOUR, MINUTE } from "@/lib/base/time";
import { estate } from "@/server/demo/estate";
import * as healed from "@/server/demo/healed";
import * as lasting from "@/server/demo/incidents";
import { routine, type Script, type Story } from "@/server/demo/story";
import { crashOnSpoke, layerOnHub, newImage, policyBundle, throttledRegistry, upgrade } from "./incidents";
import type { DemoCluster } from "./names";

const SHARED: Story = [
  [5 * HOUR + 12 * MINUTE, healed.badCommit],
  [47 * MINUTE, routine("Upgrade the database operator and cert-manager")],
];

function cluster(story: Story, moreTeams?: Parameters<typeof estate>[0]): Script {
  return {
    estate: () => [...estate(moreTeams), ...policyBundle()],
    story: [...SHARED, ...story],
    busyPast: 2 * MINUTE,
  };
}

const newDatabaseOperator = upgrade("platform-data", "postgres-operator", "1.15.0");
const newCertManager = (cause?: string): Story[number] => [
  47 * MINUTE,
  upgrade("platform-network", "cert-manager", "1.19.2", cause),
];
const HOOK_FAILED =
  "post-upgrade hooks failed: failed early due to stalled resources: [Job/platform-network/cert-manager-startupapicheck status: 'Failed']";

export const FLEET: Record<DemoCluster, Script> = {
  staging: cluster(
    [
      [4 * HOUR + 46 * MINUTE, upgrade("platform-network", "ingress-nginx", "4.14.0")],
      [4 * HOUR + 46 * MINUTE, newImage("shop-storefront", "storefront", "1.9.0")],
      [47 * MINUTE, newDatabaseOperator],
      newCertManager(),
      [34 * MINUTE, throttledRegistry],
      [18 * MINUTE, lasting.lostNode],
    ],
    { "shop-wishlist": [{}, []] },
  ),
  "prod-eu": cluster([
    [11 * HOUR + 20 * MINUTE, healed.flapping],
    [100 * MINUTE, lasting.failingOpen],
    [47 * MINUTE, newDatabaseOperator],
    newCertManager(HOOK_FAILED),
    [33 * MINUTE, throttledRegistry],
    [25 * MINUTE, layerOnHub],
  ]),
  // Its database operator holds up most apps, so the latest commits are live in the other two and not here.
  "prod-us": cluster([
    [6 * HOUR + 50 * MINUTE, healed.webhookServerDown],
    [47 * MINUTE, lasting.spentRetries],
    newCertManager(HOOK_FAILED),
    [25 * MINUTE, crashOnSpoke],
  ]),
};
