import { afterEach, describe, expect, it, vi } from "vitest";
import { BadInput } from "@/lib/base/errors";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { readSnapshot } from "@/lib/snapshot/read";
import { FULL_SCOPE } from "@/lib/store/scope";
import type { Access } from "@/server/access/access";
import { AccessUnknown } from "@/server/access/errors";
import { DEFAULT_BODY_LIMIT, guard, LONGEST_REPLY, type Route } from "@/server/http/guard";
import { Limits } from "@/server/http/limits";
import { ROUTES } from "@/server/http/routes";
import { fleetOfOne } from "./fleet-of-one";
import { log } from "@/server/log";
import { Runtime } from "@/server/runtime";
import { snapshotSource } from "@/server/sources/snapshot";

const NAMESPACE = { name: "test", text: "{ apiVersion: v1, kind: Namespace, metadata: { name: a } }" };
const JSON_TYPE = { "content-type": "application/json" };

function failing(path: string, error: Error): Route {
  return { method: "GET", path, handle: () => Promise.reject(error) };
}

const PROBES: Route[] = [
  { method: "POST", path: "echo", handle: ({ body }) => Response.json({ body }) },
  failing("bug", new TypeError("cannot read hidden-name")),
  failing("quote", new BadInput("cannot clone https://bot:hunter2@git.example.com/a")),
];

function setUp(limits = {}, scopeOf: Access["scopeOf"] = async () => FULL_SCOPE) {
  const stopping = new AbortController();
  const handler = guard({
    routes: [...ROUTES, ...PROBES],
    fleet: fleetOfOne(new Runtime(snapshotSource(readSnapshot([NAMESPACE])), DEFAULT_SETTINGS), {
      identify: async (headers) => ({
        via: "impersonation",
        user: headers.get("user") ?? "developer",
        groups: [],
      }),
      scopeOf,
    }),
    limits: new Limits({ requestBurst: 1000, requestRate: 1, maxStreams: 2, ...limits }),
    readOnly: false,
    stopping: stopping.signal,
  });
  const call = (path: string, init: RequestInit = {}) =>
    handler(new Request(`http://sluice.example.com/api/v1/${path}`, init), path);
  const post = (headers: object, body: BodyInit = "{}") =>
    call("echo", {
      method: "POST",
      body,
      headers: { host: "sluice.example.com", ...headers },
      duplex: "half",
    });
  return { call, post, stop: () => stopping.abort() };
}

async function refusalOf(reply: Promise<Response>) {
  const response = await reply;
  expect(response.headers.get("cache-control")).toBe("no-store");
  return `${response.status} ${(await response.json()).error.code}`;
}

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe("a POST", () => {
  it.each([{}, { "sec-fetch-site": "same-origin" }, { origin: "https://sluice.example.com" }])(
    "passes with %o",
    async (headers) => {
      const response = await setUp().post({ ...JSON_TYPE, ...headers }, '{"a":1}');
      expect(await response.json()).toEqual({ body: { a: 1 } });
    },
  );

  it.each([
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
    { origin: "https://wiki.example.com" },
    { origin: "https://sluice.example.com:8443" },
    { origin: "null" },
    { origin: "https://wiki.example.com", "x-forwarded-host": "wiki.example.com" },
  ])("is cross-site with %o", async (headers) => {
    expect(await refusalOf(setUp().post({ ...JSON_TYPE, ...headers }))).toBe("403 cross-site");
  });

  it.each(["text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"])(
    "may not be %s",
    async (type) => expect(await refusalOf(setUp().post({ "content-type": type }))).toBe("415 not-json"),
  );

  it("must parse", async () => {
    expect(await refusalOf(setUp().post(JSON_TYPE, "{"))).toBe("400 bad-input");
  });

  it("may fill the limit, and is not read on beyond it", async () => {
    const { post } = setUp();
    expect((await post(JSON_TYPE, "{}".padEnd(DEFAULT_BODY_LIMIT))).status).toBe(200);
    expect(await refusalOf(post(JSON_TYPE, "{}".padEnd(DEFAULT_BODY_LIMIT + 1)))).toBe("413 too-large");
    const endless = new ReadableStream({ pull: (out) => out.enqueue(new Uint8Array(4096)) });
    expect(await refusalOf(post(JSON_TYPE, endless))).toBe("413 too-large");
    const silent = new ReadableStream();
    expect(await refusalOf(post({ ...JSON_TYPE, "content-length": "999999999" }, silent))).toBe(
      "413 too-large",
    );
  });
});

describe("a failure", () => {
  it("names an unknown route or method", async () => {
    const { call } = setUp();
    expect(await refusalOf(call("constructor"))).toBe("404 not-found");
    expect(await refusalOf(call("echo"))).toBe("405 method-not-allowed");
    expect((await call("echo", { method: "OPTIONS" })).headers.get("allow")).toBe("POST");
  });

  it("tells a bug to the log alone, and repeats no credential", async () => {
    const logged = vi.spyOn(log, "error").mockReturnValue();
    const { call } = setUp();
    expect(await (await call("bug")).text()).not.toContain("hidden-name");
    expect(logged).toHaveBeenCalledOnce();
    expect(await (await call("quote")).text()).toContain("https://[redacted]@git.example.com/a");
  });

  it("to learn the viewer's rights shows nothing", async () => {
    const { call } = setUp({}, () => Promise.reject(new AccessUnknown("away")));
    expect(await refusalOf(call("snapshot"))).toBe("503 access-unknown");
  });
});

describe("limits", () => {
  it("give each identity its own burst, which refills", async () => {
    vi.useFakeTimers();
    const { call } = setUp({ requestBurst: 3 });
    const statuses = async (count: number) =>
      (await Promise.all(Array.from({ length: count }, () => call("session")))).map(({ status }) => status);
    expect(await statuses(4)).toEqual([200, 200, 200, 429]);
    expect((await call("session")).headers.get("retry-after")).toBe("1");
    expect((await call("session", { headers: { user: "teammate" } })).status).toBe(200);
    vi.advanceTimersByTime(2000);
    expect(await statuses(3)).toEqual([200, 200, 429]);
  });

  it("count a stream until it is cancelled or its viewer leaves", async () => {
    const { call, stop } = setUp();
    const leaving = new AbortController();
    const [first] = [await call("stream"), await call("stream", { signal: leaving.signal })];
    expect(await refusalOf(call("stream"))).toBe("429 too-many-streams");
    expect((await call("stream", { headers: { user: "teammate" } })).status).toBe(200);
    await first.body!.cancel();
    leaving.abort();
    const statuses = [await call("stream"), await call("stream"), await call("stream")].map(
      ({ status }) => status,
    );
    expect(statuses).toEqual([200, 200, 429]);
    stop();
  });

  it("end a stream in time, so that the proxy checks the session again", async () => {
    vi.useFakeTimers();
    let ended = false;
    const reading = (await setUp().call("stream")).text().then(() => (ended = true));
    await vi.advanceTimersByTimeAsync(LONGEST_REPLY - 1);
    expect(ended).toBe(false);
    await vi.advanceTimersByTimeAsync(1);
    expect(await reading).toBe(true);
  });
});

it("an open stream is checked with the groups that its sign-in has now", async () => {
  let groups = ["admins"];
  const check: Route = {
    method: "GET",
    path: "check",
    async handle({ scope, refreshScope }) {
      groups = ["readers"];
      return Response.json([scope.key, (await refreshScope()).key]);
    },
  };
  const handler = guard({
    routes: [check],
    fleet: fleetOfOne(new Runtime(snapshotSource(readSnapshot([NAMESPACE])), DEFAULT_SETTINGS), {
      identify: async () => ({ via: "token", user: "developer", groups, token: "the same" }),
      scopeOf: async (identity) => ({
        ...FULL_SCOPE,
        key: "groups" in identity ? identity.groups.join() : "",
      }),
    }),
    limits: new Limits({ requestBurst: 1, requestRate: 1, maxStreams: 1 }),
    readOnly: false,
    stopping: new AbortController().signal,
  });
  const reply = await handler(new Request("http://sluice.example.com/api/v1/check"), "check");
  expect(await reply.json()).toEqual(["admins", "readers"]);
});
