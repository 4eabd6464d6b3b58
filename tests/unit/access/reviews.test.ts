import { setImmediate as turn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { cacheFor } from "@/server/access/cache";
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

test("reviews that hang let the next one go", async () => {
  let sent = 0;
  const json = () => (++sent > KEPT_CONNECTIONS ? Promise.resolve({}) : new Promise(() => undefined));
  const api: Api = { json, text: async () => "" };
  const ask = () => reviewRules(api, { via: "impersonation", user: "viewer", groups: [] });
  for (let at = 0; at < KEPT_CONNECTIONS; at++) void ask();
  expect(await ask()).toEqual([]);
});

test("the time that a decision took counts against its life", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  vi.advanceTimersByTime(1);
  const cached = cacheFor<{ nth: number }>(15_000);
  let asked = 0;
  const decide = async () => {
    vi.advanceTimersByTime(8000);
    return { nth: ++asked };
  };
  const after = async (wait: number) => {
    vi.advanceTimersByTime(wait);
    return (await cached("viewer", decide)).nth;
  };
  expect([await after(0), await after(6900), await after(200)]).toEqual([1, 1, 2]);
});
