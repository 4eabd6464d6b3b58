// Only the reviews fail here, and the watches go on: the one outage in which there is newer data to leak.
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { MINUTE, SECOND } from "@/lib/base/time";
import { DEFAULT_SETTINGS } from "@/lib/operators/settings";
import { ingest } from "@/lib/store/ingest";
import { KNOWN_KINDS } from "@/lib/store/kinds";
import { Store } from "@/lib/store/store";
import { DECISION_LIFETIME } from "@/server/access/cache";
import { accessFor } from "@/server/access/modes";
import { guard } from "@/server/http/guard";
import { Limits } from "@/server/http/limits";
import { ROUTES } from "@/server/http/routes";
import { fleetOfOne } from "./fleet-of-one";
import { ApiError, type ApiRequest } from "@/server/kube/api";
import { Runtime } from "@/server/runtime";
import type { Source } from "@/server/sources/source";
import { failing, kustomization } from "@/tests/support/manifests";
import { binding } from "@/tests/support/rbac";

const GRACE = 30 * MINUTE;
const BINDING = ingest(binding("flux", "User/ann", "shop"));
const broken = (place: string) => ingest(kustomization(place, { status: failing("BuildFailed", "no") }));
const jwt = (user: string, lifetime: number) =>
  `head.${Buffer.from(JSON.stringify({ user, exp: (Date.now() + lifetime) / SECOND })).toString("base64url")}.seal`;

function setUp(auth: "proxy" | "token", { outageGrace = GRACE, token = jwt("ann", 2 * GRACE) } = {}) {
  const store = new Store();
  for (const kind of KNOWN_KINDS) store.setStatus(kind, { state: "synced" });
  for (const object of [BINDING, broken("shop/web"), broken("bank/ledger")]) store.put(object);
  const api = { status: 200 };
  async function json({ path, body }: ApiRequest) {
    if (api.status !== 200) throw new ApiError(api.status, "away");
    if (path.endsWith("/selfsubjectreviews")) return { status: { userInfo: { username: "ann" } } };
    const isShop = (body as { spec: { namespace: string } }).spec.namespace === "shop";
    return {
      status: { resourceRules: isShop ? [{ verbs: ["*"], apiGroups: ["*"], resources: ["*"] }] : [] },
    };
  }
  const gateway = vi.fn();
  const source = {
    info: { mode: "live", name: "test" },
    store,
    now: Date.now,
    problem() {},
    api: { json },
    gateway,
  };
  const runtime = new Runtime(source as unknown as Source, DEFAULT_SETTINGS);
  const names = {
    userHeader: "user",
    groupsHeader: "groups",
    tokenHeader: "token",
    proxySecretHeader: "secret",
  };
  const handler = guard({
    routes: ROUTES,
    fleet: fleetOfOne(
      runtime,
      accessFor(runtime, {
        auth,
        outageGrace,
        ...names,
        userPrefix: "",
        groupsPrefix: "",
        allowedGroups: [],
      }),
    ),
    limits: new Limits({ requestBurst: 1000, requestRate: 100, maxStreams: 5 }),
    readOnly: false,
    stopping: new AbortController().signal,
  });
  const call = (address: string, { headers = {}, method = "GET" } = {}) =>
    handler(
      new Request(`http://sluice.example.com/api/v1/${address}`, {
        method,
        headers: { user: "ann", token, "content-type": "application/json", ...headers },
        body: method === "POST" ? "{}" : undefined,
      }),
      address.split("?")[0],
    );
  const seen = async (headers = {}) => {
    const response = await call("objects", { headers });
    return response.ok ? (await response.json()).items.map(({ id }: { id: string }) => id) : response.status;
  };
  const fail = (status = 0) => {
    api.status = status;
    vi.advanceTimersByTime(DECISION_LIFETIME + 1);
  };
  return { store, api, gateway, call, seen, fail };
}

const WEB = ["Kustomization/shop/web"];

beforeEach(() => void vi.useFakeTimers().advanceTimersByTime(SECOND));
afterEach(() => void vi.useRealTimers());

describe.each(["proxy", "token"] as const)(
  "--auth %s, while the API server cannot confirm rights",
  (auth) => {
    it.each([0, 429, 503])(
      "(status %i) a viewer keeps what they could see, as stale, and gets nothing newer",
      async (status) => {
        const { store, api, call, seen, fail } = setUp(auth);
        expect(await seen()).toEqual(WEB);
        store.put(broken("shop/newer"));
        fail(status);
        expect(await seen()).toEqual(WEB);
        const { coverage, patchable, source } = await (await call("summary")).json();
        expect(coverage).toContainEqual(expect.objectContaining({ kind: "Kustomization", state: "stale" }));
        expect(coverage).not.toContainEqual(expect.objectContaining({ state: "synced" }));
        expect([patchable, source.isFrozen]).toEqual([{}, true]);
        for (const address of ["snapshot", "findings", "layers", "search?q=Kustomization"]) {
          const text = await (await call(address)).text();
          expect([/web/.test(text), /newer|ledger/.test(text)]).toEqual([true, false]);
        }

        api.status = 200;
        expect(await seen()).toEqual(["Kustomization/shop/newer", ...WEB]);
      },
    );

    it("nothing is read on demand or written, on a stream either", async () => {
      const { gateway, call, seen, fail } = setUp(auth);
      await seen();
      fail();
      const refused = ROUTES.filter((route) => "handle" in route && !route.servesFrozen);
      expect(refused.map(({ path }) => path)).toEqual(
        expect.arrayContaining(["actions", "actions/run", "object/yaml", "object/logs", "impact", "k8s"]),
      );
      for (const { path, method } of refused)
        expect([path, (await call(path, { method })).status]).toEqual([path, 503]);

      const stream = await call(`stream?${new URLSearchParams({ view: `object/yaml?ref=${WEB[0]}` })}`);
      let text = "";
      for await (const chunk of stream.body!) if ((text += Buffer.from(chunk)).includes("event:")) break;
      expect(text).toMatch(/event: failure\n.*access-unknown/);
      expect(gateway).not.toHaveBeenCalled();
    });

    it("asking again does not prolong it", async () => {
      const { seen, fail } = setUp(auth);
      await seen();
      fail();
      vi.advanceTimersByTime(GRACE - MINUTE);
      expect(await seen()).toEqual(WEB);
      vi.advanceTimersByTime(MINUTE);
      expect(await seen()).toBe(503);
    });

    it("someone whose rights were not known gets nothing", async () => {
      const { seen, fail } = setUp(auth);
      await seen();
      fail();
      expect(await seen({ user: "bob", token: jwt("bob", GRACE) })).toBe(503);
      expect(await seen({ groups: "new", token: jwt("ann", GRACE) })).toBe(503);
    });

    it("a binding that Sluice has seen go ends it", async () => {
      const { store, seen, fail } = setUp(auth);
      await seen();
      fail();
      store.remove(BINDING);
      expect(await seen()).toBe(503);
    });

    it("a refusal is no outage, and a later outage does not undo it", async () => {
      const { seen, fail } = setUp(auth);
      await seen();
      fail(auth === "token" ? 401 : 403);
      expect(await seen()).toBe(auth === "token" ? 401 : 503);
      fail();
      expect(await seen()).toBe(503);
    });

    it("--outage-grace 0 turns it off", async () => {
      const { seen, fail } = setUp(auth, { outageGrace: 0 });
      await seen();
      fail();
      expect(await seen()).toBe(503);
    });
  },
);

it("it ends when the token expires", async () => {
  const { seen, fail } = setUp("token", { token: jwt("ann", MINUTE) });
  await seen();
  fail();
  expect(await seen()).toEqual(WEB);
  vi.advanceTimersByTime(MINUTE);
  expect(await seen()).toBe(503);
});

it("a token that does not say when it expires is not taken for valid", async () => {
  const { seen, fail } = setUp("token", { token: "opaque" });
  expect(await seen()).toEqual(WEB);
  fail();
  expect(await seen()).toBe(503);
});
