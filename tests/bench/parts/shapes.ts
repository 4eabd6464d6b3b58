// What one write and one request cost, in each shape of estate and at ten times the size. It needs no API server.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { duration, number, type Row, say } from "@/tests/bench/figures";
import { SHAPES } from "@/tests/bench/shapes/estates";
import type { Cost } from "@/tests/bench/shapes/meter";
import type { Costs } from "@/tests/bench/shapes/run";
import { ROOT } from "@/tests/support/tools";

const PROGRAM = join(ROOT, ".cache/bench/shape.mjs");
const DETAILS = join(ROOT, ".cache/bench/shapes.json");

/** As the command is. The TypeScript loader would slow down every closure. */
const bundle = () =>
  build({
    entryPoints: [join(ROOT, "tests/bench/shapes/run.ts")],
    outfile: PROGRAM,
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
  });

async function costsOf(shape: string, size: number): Promise<Costs> {
  const flags = ["--max-old-space-size=8192", PROGRAM, shape, String(size)];
  const costs: Costs = JSON.parse((await promisify(execFile)(process.execPath, flags)).stdout);
  say(
    `${SHAPES[shape]!.title}, ${number(size)} objects: ${duration(costs.failingStatus.cpu)} for a failing status`,
  );
  return costs;
}

type Run = { shape: string; small: Costs; large: Costs };
type Figure = { what: string; value: number };

const worstOf = (figures: Figure[]) =>
  figures.reduce((worst, one) => (one.value > worst.value ? one : worst));

function failingStatusRows(runs: Run[], size: number): Row[] {
  const cpu = (shape: string, which: "small" | "large") =>
    runs.find((run) => run.shape === shape)?.[which].failingStatus.cpu;
  const row = (measure: string, most: number, measured?: number, baseline?: number, of = "") =>
    measured && baseline
      ? {
          measure: `CPU for one failing status, ${measure}`,
          target: `within ${most} times`,
          measured: `${duration(measured)}: ${(measured / baseline).toFixed(1)} times`,
          baseline: `${duration(baseline)} ${of}`,
          met: measured <= most * baseline,
        }
      : [];
  return [
    row("one namespace", 1.5, cpu("single", "small"), cpu("spread", "small"), `in ${number(size / 50)}`),
    ...runs.map(({ shape }) =>
      row(
        `${number(size * 10)} objects (${shape})`,
        2,
        cpu(shape, "large"),
        cpu(shape, "small"),
        `at ${number(size)}`,
      ),
    ),
  ].flat();
}

function stallRow(
  runs: Run[],
  which: "small" | "large",
  size: number,
  most: number,
  by: "write" | "request",
): Row {
  const stalls = runs.flatMap(({ shape, [which]: { failingStatus, writes, requests } }) =>
    Object.entries(by === "write" ? { "a failing status": failingStatus, ...writes } : requests).map(
      ([what, { stall }]) => ({ what: `${what}, ${shape}`, value: stall }),
    ),
  );
  const { what, value } = worstOf(stalls);
  return {
    measure: `Longest stall by a ${by}, ${number(size)} objects`,
    target: duration(most),
    measured: `${duration(value)} (${what}); ${stalls.filter((one) => one.value > most).length} of ${stalls.length} are over`,
    met: value <= most,
  };
}

function growthRow(runs: Run[], field: keyof Cost, title: string): Row {
  const ratios = runs.flatMap(({ shape, small, large }) =>
    Object.entries(large.requests).map(([what, cost]) => ({
      what: `${what}, ${shape}`,
      value: cost[field] / small.requests[what]![field],
    })),
  );
  const { what, value } = worstOf(ratios);
  return {
    measure: `${title} of each operation, at ten times the size`,
    target: "at most 12 times",
    measured: `at worst ${value.toFixed(1)} times (${what}); ${ratios.filter((one) => one.value > 12).length} of ${ratios.length} are over`,
    met: value <= 12,
  };
}

export async function shapes(size: number, chosen: string[]): Promise<Row[]> {
  await bundle();
  const runs: Run[] = [];
  for (const shape of chosen)
    runs.push({ shape, small: await costsOf(shape, size), large: await costsOf(shape, size * 10) });
  writeFileSync(DETAILS, JSON.stringify(runs, null, 2));
  say(`Every figure is in ${DETAILS}`);
  return [
    ...failingStatusRows(runs, size),
    ...(["write", "request"] as const).flatMap((by) => [
      stallRow(runs, "small", size, 100, by),
      stallRow(runs, "large", size * 10, 500, by),
    ]),
    growthRow(runs, "cpu", "CPU"),
    growthRow(runs, "allocated", "Memory"),
  ];
}
