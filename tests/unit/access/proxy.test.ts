import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Unauthenticated } from "@/server/access/errors";
import { identifyByHeaders, type ProxySettings } from "@/server/access/proxy";

const DEFAULTS: ProxySettings = {
  userHeader: "X-Forwarded-Email",
  groupsHeader: "X-Forwarded-Groups",
  userPrefix: "",
  groupsPrefix: "",
  allowedGroups: [],
  proxySecretHeader: "X-Sluice-Proxy-Secret",
};
const DEVELOPER = { "x-forwarded-email": "developer@example.com" };

const identify = (headers: HeadersInit, settings: Partial<ProxySettings> = {}) =>
  identifyByHeaders(new Headers(headers), { ...DEFAULTS, ...settings });

describe("identity from a proxy's headers", () => {
  it.each([
    [
      "CN=Ops,OU=Groups,DC=example,DC=com,CN=Dev\\, EU,DC=example,DC=com,staff",
      [],
      ["CN=Dev\\, EU,DC=example,DC=com", "CN=Ops,OU=Groups,DC=example,DC=com", "staff"],
    ],
    ["cn=a,cn=b,staff", [], ["cn=a", "cn=b", "staff"]],
    ["staff,Sales, EMEA,Sales", ["Sales, EMEA", "EMEA", "staff"], ["Sales, EMEA", "staff"]],
    ["Sales, EMEA North", ["Sales, EMEA"], []],
    ["cn=ops,dc=example,dc=other", ["cn=ops,dc=example"], []],
  ])("keeps a name with commas whole: %s", (header, allowed, groups) => {
    const prefixed = (names: string[]) => names.map((name) => `oidc:${name}`);
    const settings = { groupsPrefix: "oidc:", allowedGroups: prefixed(allowed) };
    expect(identify({ ...DEVELOPER, "x-forwarded-groups": header }, settings)).toMatchObject({
      groups: prefixed(groups),
    });
  });

  it("reads the user and each group once", () => {
    expect(identify({ ...DEVELOPER, "x-forwarded-groups": "ops, dev,,ops" })).toEqual({
      via: "impersonation",
      user: "developer@example.com",
      groups: ["dev", "ops"],
    });
  });

  it.each<[string, HeadersInit]>([
    ["no header", {}],
    ["an empty user", { "x-forwarded-email": " ", "x-forwarded-groups": "ops" }],
    ["only headers of another set", { "x-forwarded-user": "developer", "x-auth-request-email": "developer" }],
    ["a ServiceAccount", { "x-forwarded-email": "system:serviceaccount:flux-system:kustomize-controller" }],
    ["two users", [...Object.entries(DEVELOPER), ["x-forwarded-email", "root@example.com"]]],
  ])("is nobody with %s", (_, headers) => {
    expect(() => identify(headers)).toThrow(Unauthenticated);
  });

  it("drops system groups", () => {
    expect(identify({ ...DEVELOPER, "x-forwarded-groups": "system:masters, ops" })).toMatchObject({
      groups: ["ops"],
    });
  });

  it("reads only the configured headers, and adds the cluster's prefixes", () => {
    const settings = {
      userHeader: "X-User",
      groupsHeader: "X-Teams",
      userPrefix: "oidc:",
      groupsPrefix: "team:",
    };
    const headers = { ...DEVELOPER, "x-forwarded-groups": "admins", "x-user": "teammate", "x-teams": "a,b" };
    expect(identify(headers, settings)).toMatchObject({
      user: "oidc:teammate",
      groups: ["team:a", "team:b"],
    });
    expect(identify(headers, { ...settings, allowedGroups: ["team:b"] })).toMatchObject({
      groups: ["team:b"],
    });
    expect(() => identify(DEVELOPER, settings)).toThrow("no X-User header");
  });

  it("reads names as UTF-8", () => {
    const sent = Buffer.from("équipe@example.com").toString("latin1");
    expect(identify({ "x-forwarded-email": sent })).toMatchObject({ user: "équipe@example.com" });
  });

  it("believes no header without the proxy's secret", () => {
    const settings = { proxySecret: "a secret: of some length" };
    const sending = (secret: string) => () =>
      identify({ ...DEVELOPER, "x-sluice-proxy-secret": secret }, settings);
    expect(sending(settings.proxySecret)()).toMatchObject({ user: "developer@example.com" });
    expect(sending("a secret")).toThrow("did not come through");
    expect(() => identify(DEVELOPER, settings)).toThrow("did not come through");
  });

  it("takes the secret as the password that oauth2-proxy sends", () => {
    const settings = { proxySecret: "a secret: of some length", proxySecretHeader: "Authorization" };
    const basic = (password: string) => ({
      ...DEVELOPER,
      authorization: `Basic ${btoa(`f:realm:developer:${password}`)}`,
    });
    expect(identify(basic(settings.proxySecret), settings)).toMatchObject({ user: "developer@example.com" });
    for (const wrong of ["wrong", `x${settings.proxySecret}`, settings.proxySecret.slice(1)])
      expect(() => identify(basic(wrong), settings)).toThrow(Unauthenticated);
  });

  it("never yields an empty or system name, however the pieces are cut", () => {
    const text = fc.string({
      unit: fc.constantFrom("system", "sys", "tem", ":", ",", " ", "\t", "a"),
      maxLength: 5,
    });
    fc.assert(
      fc.property(text, text, text, (user, groups, prefix) => {
        const headers = { "x-forwarded-email": user, "x-forwarded-groups": groups };
        let identity;
        try {
          identity = identify(headers, { userPrefix: prefix.trim(), groupsPrefix: prefix.trim() });
        } catch (error) {
          return error instanceof Unauthenticated;
        }
        const names = identity.via === "impersonation" ? [identity.user, ...identity.groups] : [""];
        return names.every((name) => name.trim() !== "" && !name.trim().startsWith("system:"));
      }),
      { numRuns: 1000 },
    );
  });
});
