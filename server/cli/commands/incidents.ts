import type { Command } from "commander";
import { z } from "zod";
import { type IncidentRow, type IncidentsReply, windowOf } from "@/lib/api/history/incidents";
import { UNPAGED } from "@/lib/api/params";
import { OPERATIONS } from "@/lib/api/registry";
import { BadInput } from "@/lib/base/errors";
import { formatAge, formatTime, MINUTE, parseTime, SECOND } from "@/lib/base/time";
import { count, listInWords } from "@/lib/base/words";
import { beganAt } from "@/lib/history/incident";
import { parseMoment } from "@/lib/history/moment";
import { parseWith } from "@/lib/input/schema";
import { refId } from "@/lib/store/ref";
import { FULL_SCOPE } from "@/lib/store/scope";
import { Store } from "@/lib/store/store";
import { atOf, withPast } from "@/server/cli/past";
import { oneClusterOf, printerOf, report, reportCommand } from "@/server/cli/report";
import { serverOf } from "@/server/cli/server";
import { paint, table, TONE_STYLES } from "@/server/cli/terminal";
import { allNamespacesFlag, optionsOf } from "@/server/flags";
import { withHelp } from "@/server/cli/help";
import { PROGRAM } from "@/server/program-name";

const options = z.object({
  since: z.string().optional(),
  namespace: z.string().optional(),
  severity: z
    .string()
    .regex(/^(?:warning|critical)(?:,(?:warning|critical))?$/, "expected warning or critical")
    .optional(),
});

type Options = z.output<typeof options>;

const MOST_GAPS = 5;
const MOST_NAMESPACES = 8;

const timeOf = (text: string): number => parseTime(text) ?? 0;
// Up, so that `--at` with this time finds the incident.
const toTheSecond = (text: string): string => formatTime(Math.ceil(timeOf(text) / SECOND) * SECOND);

function rowOf(incident: IncidentRow, now: number): string[] {
  const { openedAt, resolvedAt, severity, title, subject, blockedTotal, returns } = incident;
  const lasted = formatAge((resolvedAt ? timeOf(resolvedAt) : now) - beganAt(incident));
  return [
    toTheSecond(openedAt),
    resolvedAt ? lasted : paint("bold", `${lasted}, open`),
    paint(TONE_STYLES[severity], severity),
    returns > 0 ? `${title} (back ${count(returns, "time")})` : title,
    refId(subject),
    String(blockedTotal),
  ];
}

function asText(
  { incidents, gaps, from, to, namespaces }: IncidentsReply,
  { namespace, severity }: Options,
): string {
  const noun = severity && !severity.includes(",") ? `${severity} incident` : "incident";
  const place = namespace ? ` in namespace ${namespace}` : "";
  const isElsewhere = namespace && namespaces.length > 0 && !namespaces.includes(namespace);
  const start = gaps.find((gap) => gap.from === from);
  const long = gaps.filter((gap) => gap !== start && timeOf(gap.to) - timeOf(gap.from) >= MINUTE);
  const unseen = long.slice(-MOST_GAPS).map((gap) => `  ${toTheSecond(gap.from)} to ${toTheSecond(gap.to)}`);
  const header = ["OPENED", "LASTED", "SEVERITY", "CAUSE", "SUBJECT", "BLOCKED"];
  return [
    incidents.length > 0 &&
      table(
        header,
        incidents.map((incident) => rowOf(incident, timeOf(to))),
      ),
    (start?.to === to
      ? `Nothing was recorded since ${toTheSecond(from)}.`
      : `${count(incidents.length, noun)}${place} since ${toTheSecond(start?.to ?? from)}${start ? ", when the recording began" : ""}.`) +
      (isElsewhere ? ` There were some in ${listInWords(namespaces, MOST_NAMESPACES)}.` : "") +
      (incidents.length > 0 ? ` \`${PROGRAM} triage --at OPENED\` shows one as it was.` : ""),
    long.length > 0 &&
      [
        `Nothing was recorded in ${count(long.length, "stretch", "stretches")}${long.length > MOST_GAPS ? ", the latest" : ""}:`,
        ...unseen,
      ].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const incidentsCommand: Command = reportCommand(
  "incidents",
  "past and present incidents, newest first",
)
  .option("--since <time>", "a time, or how long ago (default: 24h)")
  .option("-n, --namespace <name>", "only those that lay in this namespace or blocked something in it")
  .addOption(allNamespacesFlag())
  .option("--severity <severity>", "only warning or critical ones")
  .action(async () => {
    const view = OPERATIONS.incidents;
    const given = { ...optionsOf(incidentsCommand, options), ...UNPAGED };
    const at = atOf(incidentsCommand);
    const inWords = (reply: IncidentsReply): string => asText(reply, given);
    if (serverOf(incidentsCommand)) {
      return void (await report(incidentsCommand, "incidents", given, inWords, ({ history }) => {
        if (history?.state === "off") throw new BadInput("That server keeps no history.");
      }));
    }
    const print = printerOf(incidentsCommand);
    return withPast(
      incidentsCommand,
      async (past) => {
        const { source, settings } = past.present;
        const until = at === undefined ? undefined : parseMoment("--at", at, source.now());
        const now = until ?? source.now();
        const recorded = await past.window(FULL_SCOPE, windowOf(parseWith(view.params, given), now), until);
        const context = { cluster: new Store().cluster(), now, settings, recent: {}, source: source.info };
        const reply = view.answer(context, given, recorded);
        await print(reply, () => inWords(reply));
      },
      await oneClusterOf(incidentsCommand),
    );
  });

withHelp(incidentsCommand, {
  examples: {
    "The last day": "sluice incidents",
    "One team's critical incidents of the last week":
      "sluice incidents --since 7d -n shop --severity critical",
  },
  withoutVariable: ["--all-namespaces"],
});
