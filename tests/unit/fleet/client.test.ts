import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { SluiceClient } from "@/server/remote/client";
import { makeCertificate } from "@/tests/support/certificate";

test("a Sluice that is silent, or whose certificate is not trusted, is said to be so", async () => {
  const { cert, key } = await makeCertificate();
  const server = createServer({ cert, key }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await new Promise((resolve) => server.once("listening", resolve));
  const client = new SluiceClient(`https://127.0.0.1:${(server.address() as AddressInfo).port}`, "Prod", "");
  const ask = (signal?: AbortSignal) => client.ask("summary", {}, { headers: {}, signal });
  await expect(ask()).rejects.toThrow(/self-signed certificate\. .*NODE_EXTRA_CA_CERTS/);
  await expect(ask(AbortSignal.abort(new DOMException("", "TimeoutError")))).rejects.toThrow(
    "Prod cannot be reached: it did not answer in time",
  );
});
