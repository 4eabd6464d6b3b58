import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findTool } from "@/tests/support/tools";

/** A machine with no tools, and a release server of its own. */
async function bareMachine({ checksum }: { checksum?: string } = {}) {
  const root = mkdtempSync(join(tmpdir(), "sluice-tools-"));
  const program = (path: string, script = "") => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `#!/bin/sh\n${script}`, { mode: 0o755 });
    return join(root, path);
  };
  program("controller-tools/envtest/etcd", "echo from envtest");
  const archive = execFileSync("tar", ["-czf", "-", "-C", root, "controller-tools"]);
  const sum = checksum ?? createHash("sha512").update(archive).digest("hex");
  const server = createServer(({ url }, response) =>
    response.end(url!.endsWith(".sha512") ? `${sum}  file` : archive),
  );
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(root, { recursive: true });
  });
  const env = {
    PATH: join(root, "path"),
    KUBEBUILDER_ASSETS: join(root, "assets"),
    SLUICE_TEST_CACHE: join(root, "cache"),
    SLUICE_TEST_ENVTEST_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  } as never;
  return { root, program, env };
}

test("KUBEBUILDER_ASSETS comes before PATH", async () => {
  const { program, env } = await bareMachine();
  const onPath = program("path/etcd");
  expect(await findTool("etcd", env)).toBe(onPath);
  const inAssets = program("assets/etcd");
  expect(await findTool("etcd", env)).toBe(inAssets);
});

test("conda installs once, however many ask", async () => {
  const { root, program, env } = await bareMachine();
  const record = join(root, "calls");
  program(
    "path/conda",
    `PATH=/usr/bin:/bin; echo "$@" >> ${record}; mkdir -p "$5/bin"; cp "$0" "$5/bin/flux"`,
  );
  const found = await Promise.all([findTool("flux", env), findTool("flux", env)]);
  expect(found).toEqual(Array(2).fill(join(root, "cache/flux/bin/flux")));
  expect(readFileSync(record, "utf8")).toMatch(/^create .* -c conda-forge flux.*\n$/);
});

test("without conda the control plane comes from the envtest release", async () => {
  const { env } = await bareMachine();
  expect(execFileSync(await findTool("etcd", env)).toString()).toBe("from envtest\n");
});

test("what cannot be had fails with one line", async () => {
  const { env } = await bareMachine({ checksum: "0000" });
  await expect(findTool("etcd", env)).rejects.toThrow(
    /^The tests need etcd .*does not match its checksum.*on PATH.*$/,
  );
  await expect(findTool("helm", env)).rejects.toThrow(
    /^The tests need helm .*conda-forge has it in kubernetes-helm\.$/,
  );
});
