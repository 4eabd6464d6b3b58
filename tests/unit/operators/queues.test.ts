// The runtime here is a stand-in that answers as Orkestra's source says it does.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { queuesView } from "@/lib/api/operators/queues";
import { restrictRecent } from "@/lib/api/recent";
import { BadInput } from "@/lib/base/errors";
import { parseRuntimeReply, parseWorkqueues } from "@/lib/operators/queues/parse";
import { notDrainingSince } from "@/lib/operators/queues/report";
import { triage } from "@/lib/triage/triage";
import { ApiError, type Gateway } from "@/server/kube/api";
import { QueuePoller } from "@/server/recent/queues/poller";
import { katalog, lease, runtime } from "@/tests/support/operators";
import { scopeOf, tracked } from "./tracking";

const reply = (crd: object = {}, isKonductor = true) =>
  JSON.stringify({
    isKonductor,
    crds: [
      {
        name: "app",
        state: "healthy",
        workers: 2,
        queueDepth: 3,
        maxDepth: 10,
        errorRate: 1.5,
        gatedReason: "when: old",
        ...crd,
      },
    ],
  });

const metrics = (errors: number, successes: number) => `# TYPE workqueue_depth gauge
workqueue_depth{controller="kustomization",name="kustomization",priority="0"} 4
workqueue_depth{controller="kustomization",name="kustomization",priority="-100"} 1
controller_runtime_active_workers{controller="kustomization"} 3
controller_runtime_max_concurrent_reconciles{controller="kustomization"} 4
controller_runtime_reconcile_total{controller="kustomization",result="error"} ${errors}
controller_runtime_reconcile_total{controller="kustomization",result="requeue_after"} ${successes}
`;

const flux = (kind: string, name: string, rest: object) => ({
  apiVersion: kind === "Pod" ? "v1" : "apps/v1",
  kind,
  metadata: { namespace: "flux-system", name, labels: { app: "kustomize" } },
  ...rest,
});
const FLUX = [
  flux("Deployment", "kustomize-controller", { spec: { selector: { matchLabels: { app: "kustomize" } } } }),
  flux("Pod", "kustomize-controller-0", { status: { phase: "Running" } }),
];

function polling(objects: object[], answer: (request: string) => string, runtimeUrls: string[] = []) {
  const { tracking, clock, scene } = tracked([katalog({}), ...objects]);
  const readFromPod: Gateway["readFromPod"] = async (pod, port, path) => answer(`${pod.name}:${port}${path}`);
  const source = { ...tracking.source, gateway: () => ({ readFromPod }) as Gateway };
  const poller = new QueuePoller({ ...tracking, source, settings: { ...tracking.settings, runtimeUrls } });
  const context = (scope?: ReturnType<typeof scopeOf>) =>
    restrictRecent({
      ...scene(scope),
      recent: { operators: { ...scene().recent.operators!, reports: poller.reports } },
    });
  async function poll(times = 1) {
    for (let turn = 0; turn < times; turn++) {
      clock.now += 10_000;
      await poller.poll();
    }
    return queuesView.answer(context(), {});
  }
  const codes = (scope?: ReturnType<typeof scopeOf>) =>
    triage(context(scope))
      .map(({ code }) => code)
      .filter((code) => code.startsWith("queue-"));
  return { poll, context, codes };
}

async function standIn(answers: [number, string][]) {
  const server = createServer((request, response) => {
    const [status, body] =
      request.url === "/katalog" ? (answers.length > 1 ? answers.shift()! : answers[0]!) : [404, ""];
    response.writeHead(status).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

describe("through the Pod proxy", () => {
  test("asks the Lease's holder, and Flux's controllers", async () => {
    let turn = 0;
    const answers: Record<string, () => string> = {
      "orkestra-runtime-0:8080/katalog": () => reply(),
      "kustomize-controller-0:8080/metrics": () => metrics(++turn, 3 * turn),
    };
    const { operators, controllers } = await polling([runtime(), lease(), ...FLUX], (request) =>
      answers[request]!(),
    ).poll(2);
    expect(operators).toMatchObject([
      {
        problem: undefined,
        queues: [
          {
            limit: 10,
            gatedReason: undefined,
            samples: [{}, { depth: 3, workers: 2, errorRate: 1.5, gated: false }],
          },
        ],
      },
    ]);
    expect(controllers[0]!.queues).toMatchObject([
      {
        id: "kustomization",
        samples: [{ errorRate: undefined }, { depth: 5, busyWorkers: 3, workers: 4, errorRate: 25 }],
      },
    ]);
  });

  const refuse = (status: number, message: string) => () => {
    throw new ApiError(status, message);
  };

  test.each<[object[], () => string, RegExp]>([
    [[], reply, /No runtime Deployment.*--runtime-url/],
    [[runtime()], reply, /holds the leader's Lease/],
    [[runtime(), lease({ holderIdentity: "database-0" })], reply, /database-0, which is not a Pod of/],
    [[runtime(), lease()], () => reply({}, false), /not the leader/],
    [[runtime(), lease()], () => "<html>", /not the runtime's JSON/],
    [[runtime(), lease()], () => reply({ name: "site" }), /no entry named app/],
    [
      [runtime(), lease()],
      refuse(403, 'cannot get resource "pods/proxy"'),
      /may not get pods\/proxy in orkestra-system/,
    ],
    [[runtime(), lease()], refuse(403, "blocked by the mesh"), /^Cannot read Pod.*blocked by the mesh/],
    [[runtime(), lease()], refuse(503, "no route to host"), /no route to host/],
  ])("says why it cannot, and still reads the others (%#)", async (objects, answer, problem) => {
    const { operators, controllers } = await polling([...objects, ...FLUX], (request) =>
      request.endsWith("/metrics") ? metrics(0, 0) : answer(),
    ).poll();
    expect(operators).toMatchObject([{ problem: expect.stringMatching(problem), queues: [] }]);
    expect(controllers).toMatchObject([{ problem: undefined, queues: [{}] }]);
  });

  test("names no Pod when a controller cannot be read, so that those that fail alike share a row", async () => {
    const { controllers } = await polling(FLUX, refuse(400, "address not allowed")).poll();
    expect(controllers.map(({ problem }) => problem)).toEqual([
      "Cannot read the metrics on port 8080 through the API server: address not allowed.",
    ]);
  });
});

test("at a configured URL it passes over followers, takes a 503, and keeps old figures once the runtime is gone", async () => {
  const { url, server } = await standIn([
    [200, reply({ queueDepth: 0 }, false)],
    [503, reply({ state: "degraded", queueDepth: 10, gated: true })],
  ]);
  const { poll, codes } = polling([], () => "", [`shop=${url}`]);
  const figures = { gatedReason: "when: old", samples: [{ depth: 10, state: "degraded", gated: true }] };
  expect((await poll()).operators).toMatchObject([{ from: url, problem: undefined, queues: [figures] }]);
  expect(codes()).toEqual(["queue-full"]);
  await new Promise((resolve) => server.close(resolve));
  expect((await poll()).operators).toMatchObject([
    { problem: expect.stringContaining("ECONNREFUSED"), queues: [figures] },
  ]);
  expect(codes()).toEqual([]);
});

test("a queue that does not drain is a finding, with bounded samples, for those who may list its kind everywhere", async () => {
  const { poll, codes, context } = polling([runtime(), lease(), ...FLUX], (request) =>
    request.endsWith("/metrics") ? metrics(0, 0) : reply(),
  );
  await poll(30);
  expect(codes()).toEqual([]);
  expect((await poll(70)).operators[0]!.queues[0]!.samples).toHaveLength(90);
  expect(codes()).toEqual(["queue-not-draining", "queue-not-draining"]);
  const viewer = scopeOf("orkestra-system", "flux-system");
  const hidden = [{ queues: [], problem: expect.stringContaining("all namespaces") }];
  expect(queuesView.answer(context(viewer), {})).toMatchObject({ operators: hidden, controllers: hidden });
  expect(codes(viewer)).toEqual([]);
});

test.each([
  [[5, 5, 6, 7, 8, 9], true],
  [[9, 8, 7, 6, 5, 4], false],
  [[5, 5, 5, 0, 5, 5], false],
])("depths of %j a minute apart are stuck: %s", (depths, stuck) => {
  const samples = depths.map((depth, minute) => ({ depth, at: minute * 60_000 }));
  expect(notDrainingSince({ name: "app", samples }) !== undefined).toBe(stuck);
});

test("a damaged reply gives figures or a plain refusal", () => {
  fc.assert(
    fc.property(fc.nat(400), fc.nat(8), fc.string(), (at, cut, junk) => {
      for (const [parse, text] of [
        [parseRuntimeReply, reply()],
        [parseWorkqueues, metrics(1, 2)],
      ] as const) {
        try {
          for (const { depth } of parse(text.slice(0, at) + junk + text.slice(at + cut)) ?? [])
            expect(depth).not.toBeNaN();
        } catch (error) {
          expect(error).toBeInstanceOf(BadInput);
        }
      }
    }),
    { numRuns: 500 },
  );
});
