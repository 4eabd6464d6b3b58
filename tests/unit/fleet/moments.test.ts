import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ClusterStateBadge, problemOf } from "@/components/ui/cluster";
import { localMoment, withLocalTimes } from "@/components/ui/local-time";
import { standingOf } from "@/lib/api/fleet/standing";
import type { SourceInfo } from "@/lib/api/view";
import { SluiceError } from "@/lib/base/errors";
import { git, sceneWith } from "@/tests/unit/triage/world";
import { gather } from "./fleet";

test("a cluster that lacks a moment which others have tells its times in the viewer's zone", async () => {
  const [asked, first] = ["2027-03-04T08:00:00Z", "2027-03-04T08:30:00.250Z"];
  const saying = (at: string, from: string) =>
    `Nothing was recorded at ${at}. The history begins at ${from}.`;
  const young = new SluiceError(404, "not-recorded", saying(asked, first));
  const { clusters } = await gather("clusters", { old: [], young });
  const standing = clusters[1]!;
  const shown = saying(localMoment(Date.parse(asked)), localMoment(Date.parse(first)));
  expect(standing.problem).toBe(young.message);
  expect(problemOf(standing)).toBe(shown);
  expect(renderToStaticMarkup(createElement(ClusterStateBadge, { standing }))).toContain(`title="${shown}"`);
});

test("what only looks like a time stays as it is", () => {
  expect(withLocalTimes("at 2027-13-45T99:00:00Z")).toBe("at 2027-13-45T99:00:00Z");
});

test("a cluster at a past moment is called recorded, and not live", () => {
  const source = { mode: "live", name: "prod" } as const;
  const wordsFor = (source: SourceInfo) => {
    const standing = standingOf({ ...sceneWith([git()]), source });
    return renderToStaticMarkup(createElement(ClusterStateBadge, { standing })).replace(/<.*?>/g, "");
  };
  expect(wordsFor(source)).toBe("Live");
  const rewound = { at: "2027-03-04T08:00:00Z", from: "live" } as const;
  expect(wordsFor({ ...source, mode: "snapshot", rewound })).toBe("Recorded");
});
