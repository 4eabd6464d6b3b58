import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { afterEach, describe, expect, it, vi } from "vitest";
import { PLACEHOLDER, withBasePath } from "@/server/http/base-path";
import { checkHost } from "@/server/http/hosts";
import { serveOptionsOf, withServeFlags } from "@/server/http/options";

const SECRET = "0123456789abcdef";

const parse = (line = "") =>
  serveOptionsOf(withServeFlags(new Command()).parse(line.split(" ").filter(Boolean), { from: "user" }));

afterEach(() => void vi.unstubAllEnvs());

describe("the flags of serve", () => {
  it("default to loopback without sign-in or framing", () => {
    expect(parse()).toMatchObject({
      host: "127.0.0.1",
      port: 3000,
      auth: "none",
      basePath: "",
      frameAncestors: [],
    });
  });

  it("take a group with commas in quotes", () => {
    vi.stubEnv("SLUICE_ALLOWED_GROUPS", 'ops, "Sales, EMEA",dev');
    expect(parse().allowedGroups).toEqual(["ops", "Sales, EMEA", "dev"]);
  });

  it("are variables too, and a flag wins", () => {
    vi.stubEnv("SLUICE_PORT", "8080");
    vi.stubEnv("SLUICE_READ_ONLY", "true");
    vi.stubEnv("SLUICE_FRAME_ANCESTORS", "self https://a.example.com/,https://*.example.org:8443");
    expect(parse()).toMatchObject({
      port: 8080,
      readOnly: true,
      frameAncestors: ["'self'", "https://a.example.com", "https://*.example.org:8443"],
    });
    expect(parse("--port 0").port).toBe(0);
  });

  it.each([
    ["/", ""],
    ["ops/sluice/", "/ops/sluice"],
  ])("read the base path %s", (given, basePath) => {
    expect(parse(`--base-path ${given}`).basePath).toBe(basePath);
  });

  it.each([
    ["--host 0.0.0.0", "serves loopback only"],
    ["--host ::", "serves loopback only"],
    ["--host 127.example.com", "serves loopback only"],
    ["--allowed-hosts sluice.example.com", "loopback hosts only"],
    ["--auth proxy --host 0.0.0.0", "needs a proxy secret"],
    ["--auth proxy --proxy-secret short", "at least 16"],
    [`--proxy-secret ${SECRET}`, "needs --auth proxy"],
    ["--auth proxy --proxy-secret-file no-such-file", "--proxy-secret-file: ENOENT"],
    ["--auth oidc", "--auth: expected none, proxy or token"],
    ["--port 70000", "--port: expected a port"],
    ["--port http", "--port: expected a port"],
    ['--base-path /a"b', "--base-path: expected a path"],
    ["--base-path /a/../b", "--base-path: expected a path"],
    ["--base-path //example.com", "--base-path: expected a path"],
    ["--base-path /api", "uses this path itself"],
    ["--frame-ancestors *", "--frame-ancestors: expected"],
    ["--frame-ancestors https://a.example.com;script-src", "--frame-ancestors: expected"],
    ["--request-burst 0", "--request-burst: expected a whole number"],
  ])("refuse %s", (line, cause) => {
    expect(() => parse(line)).toThrow(cause);
  });

  it("allow any address once strangers cannot say who they are", () => {
    const folder = mkdtempSync(join(tmpdir(), "sluice-secret-"));
    writeFileSync(join(folder, "secret"), `${SECRET}\n`);
    expect(parse(`--auth proxy --host 0.0.0.0 --proxy-secret-file ${folder}/secret`).proxySecret).toBe(
      SECRET,
    );
    rmSync(folder, { recursive: true });
    expect(parse("--auth token --host 0.0.0.0").host).toBe("0.0.0.0");
    expect(parse("--auth proxy --host [::1]").host).toBe("::1");
  });
});

describe("the Host header", () => {
  it.each(["localhost", "LOCALHOST:3000", "127.0.0.1:3000", "[::1]:3000"])("may be %s", (host) => {
    expect(() => checkHost(host, "none", [])).not.toThrow();
  });

  it.each([
    undefined,
    "example.com",
    "localhost.example.com",
    "127.0.0.1.example.com",
    "example.com@localhost",
  ])("may not be %s without sign-in", (host) =>
    expect(() => checkHost(host, "none", [])).toThrow("answers only to localhost"),
  );

  it("is free behind a proxy, unless hosts are listed", () => {
    expect(() => checkHost("a.example.com", "proxy", [])).not.toThrow();
    expect(() => checkHost("a.example.com:443", "proxy", ["a.example.com"])).not.toThrow();
    expect(() => checkHost("b.example.com", "proxy", ["a.example.com"])).toThrow("--allowed-hosts");
  });
});

it("replaces the base path's placeholder in the spelling that it finds", () => {
  const built = String.raw`"${PLACEHOLDER}/_next" "^\\${PLACEHOLDER}$" ${encodeURIComponent(PLACEHOLDER)}`;
  expect(withBasePath(built, "/a/b")).toBe(String.raw`"/a/b/_next" "^\\/a\\/b$" %2Fa%2Fb`);
  expect(withBasePath(built, "")).toBe(`"/_next" "^$" `);
});
