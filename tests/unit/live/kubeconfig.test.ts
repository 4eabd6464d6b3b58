import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findConnection } from "@/server/kube/kubeconfig";

const HOME = mkdtempSync(join(tmpdir(), "sluice-home-"));
afterAll(() => rmSync(HOME, { recursive: true }));

function write(name: string, content: object | string) {
  const file = join(HOME, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

const config = (name: string, server = `https://${name}.example.com`, user: object = { token: name }) => ({
  "current-context": name,
  contexts: [{ name, context: { cluster: name, user: name } }],
  clusters: [{ name, cluster: { server } }],
  users: [{ name, user }],
});
const find = (choice: object, env = {}) => findConnection(choice, { HOME, ...env } as never);

test("with nothing configured there is no connection, not a guessed one", () => {
  expect(find({})).toBeUndefined();
  write("blank/.kube/config", "apiVersion: v1\nclusters: null\ncontexts: null\ncurrent-context: ''");
  expect(find({}, { HOME: join(HOME, "blank") })).toBeUndefined();
});

test("the flag comes before KUBECONFIG, and that before the home folder", () => {
  write("user/.kube/config", config("home"));
  const env = { HOME: join(HOME, "user"), KUBECONFIG: write("variable", config("variable")) };
  expect(find({ kubeconfig: write("flag", config("flag")) }, env)?.name).toBe("flag");
  expect(find({}, env)?.name).toBe("variable");
  expect(find({}, { ...env, KUBECONFIG: "" })?.name).toBe("home");
});

test("files merge as for kubectl: the first of a name wins, and missing ones are passed over", () => {
  const files = [
    join(HOME, "missing"),
    write("a", config("prod", "https://first.example.com")),
    write("b", config("prod", "https://second.example.com")),
    write("c", config("staging")),
  ];
  const env = { KUBECONFIG: files.join(delimiter) };
  expect(find({}, env)?.cluster.server).toBe("https://first.example.com");
  expect(find({ context: "staging" }, env)?.user.token).toBe("staging");
});

test("paths are relative to the file that names them", () => {
  const user = { tokenFile: "token", "client-key": "tls.key", exec: { command: "./bin/login" } };
  expect(find({ kubeconfig: write("deep/config", config("x", undefined, user)) })?.user).toMatchObject({
    authProvider: { config: { tokenFile: join(HOME, "deep/token") } },
    keyFile: join(HOME, "deep/tls.key"),
    exec: { command: join(HOME, "deep/bin/login") },
  });
});

test("in a Pod with no kubeconfig, the service account is used", () => {
  expect(
    find({}, { KUBERNETES_SERVICE_HOST: "api.example.com", KUBERNETES_SERVICE_PORT: "443" }),
  ).toMatchObject({
    name: "in-cluster",
    cluster: { server: "https://api.example.com:443" },
    user: { authProvider: { config: { tokenFile: "/var/run/secrets/kubernetes.io/serviceaccount/token" } } },
  });
});

test.each([
  ["no current context", { ...config("prod"), "current-context": "" }, "Pass --context; it has prod"],
  ["an unknown context", { ...config("prod"), "current-context": "gone" }, 'no context "gone". It has prod'],
  ["a missing cluster", { ...config("prod"), clusters: [] }, "which has no server"],
  ["a missing user", { ...config("prod"), users: [] }, "who is not defined"],
  ["plain HTTP to another host", config("prod", "http://prod.example.com"), "is not encrypted"],
  ["another protocol", config("prod", "ftp://prod.example.com"), "not an http or https address"],
  ["an empty file", "", "has no context"],
  ["a list", "- a", "it is not a kubeconfig"],
])("%s is bad input", (_, content, message) => {
  expect(() => find({ kubeconfig: write("bad", content) })).toThrow(
    expect.objectContaining({ code: "bad-input", message: expect.stringContaining(message) }),
  );
});

test.each([
  ["api.example.com", "", true],
  ["api.example.com", "other.example.com, ample.com", true],
  ["api.example.com", "example.com", false],
  ["api.example.com", ".EXAMPLE.com", false],
  ["api.example.com:6443", "api.example.com:443", true],
  ["api.example.com:6443", "api.example.com:6443", false],
  ["192.0.2.7", "192.0.2.0/24", false],
  ["192.0.2.7", "198.51.100.0/24,192.0.2.0/99", true],
  ["[2001:db8::1]", "2001:db8::/32", false],
  ["api.example.com", "*", false],
  ["127.0.0.1", "", false],
])("%s with NO_PROXY=%j goes through HTTPS_PROXY: %s", (host, NO_PROXY, isProxied) => {
  const kubeconfig = write("proxied", config("prod", `https://${host}`));
  const { cluster } = find({ kubeconfig }, { HTTPS_PROXY: "proxy.example.com:3128", NO_PROXY })!;
  expect(cluster.proxyUrl).toBe(isProxied ? "http://proxy.example.com:3128" : undefined);
});

test("a file that was named but is not there is an error, never the demo", () => {
  expect(() => find({ kubeconfig: join(HOME, "typo") })).toThrow("cannot be read");
  expect(() => find({}, { KUBECONFIG: join(HOME, "typo") })).toThrow("cannot be found");
});

test("a syntax error gives the line and does not quote the file", () => {
  const kubeconfig = write("broken", "users:\n- user:\n    token: hunter2\n   bad: [");
  expect(() => find({ kubeconfig })).toThrow(/^(?![^]*hunter2).*line 4/);
});
