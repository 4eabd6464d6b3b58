// `npm run bench`: measures Sluice, mostly the built one against a real API server, and prints a Markdown table.
import { cpus, loadavg, totalmem } from "node:os";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { startChurn } from "./churn";
import { FLUX_PER_TEAM } from "./estate";
import { number, type Row, say, tableOf } from "./figures";
import { type Lab, startLab } from "./lab";
import { answers } from "./parts/answers";
import { fleet } from "./parts/fleet";
import { history } from "./parts/history";
import { outages } from "./parts/outages";
import { pages } from "./parts/pages";
import { replayed } from "./parts/replayed";
import { shapes } from "./parts/shapes";
import { snapshot } from "./parts/snapshot";
import { viewers } from "./parts/viewers";
import { SHAPES } from "./shapes/estates";

const PARTS = [
  "shapes",
  "answers",
  "pages",
  "viewers",
  "replayed",
  "outages",
  "history",
  "snapshot",
  "fleet",
];

const multipleOf = (step: number) => (text: string) => {
  if (Number(text) > 0 && Number(text) % step === 0) return Number(text);
  throw new InvalidArgumentError(`Expected a multiple of ${step}.`);
};

const command = new Command("npm run bench --")
  .addArgument(new Argument("[parts...]", "what to measure").choices(PARTS).default(PARTS, "all"))
  .option("--size <number>", "Flux objects; everything else scales with them", multipleOf(200), 10_000)
  .option("--soak <seconds>", "how long the viewers stay, and the history is recorded", multipleOf(10), 600)
  .addOption(
    new Option("--shape <names...>", "which shapes")
      .choices(Object.keys(SHAPES))
      .default(Object.keys(SHAPES), "all"),
  )
  .option("--flux-operator <program>", "a baseline; give a build whose web server listens on loopback")
  .option("--quiet", "leave out the write load")
  .option("--yield", "let the control plane give way, as if it had cores of its own")
  .parse();
const chosen: string[] = command.processedArgs[0];
const {
  size,
  soak,
  shape,
  fluxOperator,
  quiet,
  yield: yields,
} = command.opts<{
  size: number;
  soak: number;
  shape: string[];
  fluxOperator?: string;
  quiet?: boolean;
  yield?: boolean;
}>();

const onCluster = Object.entries({
  answers: (lab: Lab) => answers(lab, fluxOperator),
  pages,
  viewers: (lab: Lab) => viewers(lab, soak),
  outages,
  history: (lab: Lab) => history(lab, soak),
}).filter(([name]) => chosen.includes(name));
const rows: Row[] = [];
const conditions = [
  `${cpus().length} × ${cpus()[0]?.model}, ${number(totalmem() / 2 ** 30)} GB, Node ${process.version}.`,
  `Load average at the start: ${loadavg()[0]?.toFixed(1)}.`,
];

async function measure(name: string, part: () => Promise<Row[]>) {
  say(`Measuring ${name}`);
  // A run is long, so one part that breaks does not discard the others.
  const measured = await part().catch((error): Row[] => {
    process.exitCode = 1;
    return [{ measure: name, target: "", measured: `failed: ${String(error).split("\n")[0]}`, met: false }];
  });
  for (const row of measured) say(`${row.measure}: ${row.measured}`);
  rows.push(...measured);
}

if (chosen.includes("shapes")) await measure("shapes", () => shapes(size, shape));
// Each part has a fresh API server, so none meets the Events that another has left.
for (const [name, part] of onCluster) {
  const lab = await startLab(size / FLUX_PER_TEAM, yields);
  const churn = quiet ? undefined : startChurn(lab.plane, lab.teams);
  try {
    await measure(name, () => part(lab));
  } finally {
    conditions.push(`During ${name}: ${number(size)} Flux objects, ${churn?.stop() ?? "no writes"}.`);
    await lab.stop();
  }
}
if (chosen.includes("replayed")) await measure("replayed", () => replayed(size * 10, soak));
if (chosen.includes("snapshot")) await measure("snapshot", () => snapshot(size));
if (chosen.includes("fleet")) await measure("fleet", () => fleet(size));

console.log(`${tableOf(rows)}\n\n${conditions.join("\n")}`);
