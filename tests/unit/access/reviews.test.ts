import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { reviewRules } from "@/server/access/rbac/reviews";
import { type Api, KEPT_CONNECTIONS } from "@/server/kube/api";

test("a crowd's reviews take turns, and one that fails holds up no other", async () => {
  let [open, most, sent] = [0, 0, 0];
  const json = async () => {
    const fails = ++sent === 1;
    most = Math.max(most, ++open);
    await turn();
    open--;
    if (fails) throw new Error("It is away.");
    return { status: { resourceRules: [] } };
  };
  const api: Api = { json, text: async () => "" };
  const viewers = [...Array(300).keys()].map((n) => ({
    via: "impersonation" as const,
    user: `u${n}`,
    groups: [],
  }));
  const results = await Promise.allSettled(viewers.map((viewer) => reviewRules(api, viewer)));
  expect([most, results.filter(({ status }) => status === "fulfilled").length]).toEqual([
    KEPT_CONNECTIONS,
    299,
  ]);
});
