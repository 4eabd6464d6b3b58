// Flux Operator's web UI as a baseline: the nearest peer that, like Sluice, keeps running.
import type { Lab } from "@/tests/bench/lab";
import { minimalCrd } from "@/tests/support/crds";
import { freePort, Program } from "@/tests/support/process";
import { isolatedEnv } from "@/tests/support/sluice";
import { repeat, timed } from "./figures";

const REQUESTS = 5;

/** How long its list of resources takes with default settings, and how many that lists. */
export async function fluxOperatorList(file: string, { plane }: Lab) {
  const kinds = ["FluxInstance", "FluxReport", "ResourceSet", "ResourceSetInputProvider"];
  await plane.apply(kinds.map((kind) => minimalCrd("fluxcd.controlplane.io/v1", kind)));
  const port = await freePort();
  const flags = ["--web-server-only", `--web-server-port=${port}`, "--metrics-addr=0", "--health-addr=0"];
  // It runs only in FIPS mode.
  const env = isolatedEnv({ KUBECONFIG: plane.kubeconfig, GODEBUG: "fips140=on" });
  const program = new Program(file, flags, env);
  let listed = 0;
  const list = async () => {
    const { resources } = await (await fetch(`http://127.0.0.1:${port}/api/v1/resources`)).json();
    listed = resources.length;
    // It answers a failure with an empty list.
    if (listed === 0) throw new Error("Flux Operator listed nothing.");
    return true;
  };
  try {
    await program.until(list);
    return { times: await repeat(REQUESTS, () => timed(list)), listed };
  } finally {
    await program.stop();
  }
}
