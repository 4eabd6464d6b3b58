import { RadioTower } from "lucide-react";
import type { ReactNode } from "react";
import { useView } from "@/components/live/hooks";
import { Age } from "@/components/ui/age";
import { Badge } from "@/components/ui/badge";
import { Panel } from "@/components/ui/panel";
import { Loaded, Skeleton } from "@/components/ui/states";
import type { QueueOwner, QueueSummary } from "@/lib/api/operators/queues";
import { groupBy } from "@/lib/base/collections";
import { formatAge } from "@/lib/base/time";
import { DEPTH, ERRORS, Figure, GATE, type Measure, WORKERS } from "./queue-figure";

function Trouble({ queue: { trouble, samples } }: { queue: QueueSummary }): ReactNode {
  const state = samples.at(-1)?.state;
  if (trouble) return <Badge tone="warning">{trouble === "full" ? "Full" : "Not draining"}</Badge>;
  return (
    state &&
    !["healthy", "gated"].includes(state) && (
      <Badge tone={state === "degraded" ? "critical" : "unknown"}>{state}</Badge>
    )
  );
}

function Problem({ owner: { problem, queues } }: { owner: QueueOwner }): ReactNode {
  const readAt = queues[0]?.samples.at(-1)?.id;
  return (
    problem && (
      <p className="text-xs wrap-anywhere text-muted">
        <Badge tone={readAt ? "warning" : "unknown"}>{readAt ? "Stale" : "No figures"}</Badge> {problem}{" "}
        {readAt && (
          <>
            These were read <Age time={readAt} relative />.
          </>
        )}
      </p>
    )
  );
}

const REPORTED = (
  <span className="flex items-center gap-1.5">
    <RadioTower aria-hidden className="size-4 text-muted" /> Reported
  </span>
);

/** Beside the pipeline, and apart from it: the runtime's own word. */
export function ReportedQueue({ operator }: { operator: string }): ReactNode {
  const query = useView("operators/queues", { operator });
  const queue = query.data?.operators[0]?.queues[0];
  return (
    <Panel
      flush
      title={REPORTED}
      hint="by the runtime"
      actions={queue && <Trouble queue={queue} />}
      className="bg-sunken!"
    >
      <div className="flex flex-col gap-1 px-4 py-3">
        <Loaded query={query} skeleton={<Skeleton rows={1} className="h-24" />}>
          {({ operators: [owner], interval }) => (
            <>
              {owner && <Problem owner={owner} />}
              {queue &&
                [DEPTH, WORKERS, ERRORS, GATE].map((measure) => (
                  <Figure
                    key={measure.name}
                    measure={measure}
                    queue={queue}
                    interval={interval}
                    drawn={measure === DEPTH}
                  />
                ))}
            </>
          )}
        </Loaded>
      </div>
    </Panel>
  );
}

/** Those that have no figures for one and the same reason share a row. */
function mergeUnread(owners: QueueOwner[]): QueueOwner[] {
  const groups = groupBy(owners, ({ id, problem, queues }) =>
    queues.length === 0 && problem ? problem : id,
  );
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first || others.length === 0) return first ?? [];
    return { ...first, from: undefined, name: [first, ...others].map(({ name }) => name).join(", ") };
  });
}

function Owners({
  title,
  hint,
  owners,
  measures,
  interval,
}: {
  title: string;
  hint: string;
  owners: QueueOwner[];
  measures: Measure[];
  interval: number;
}): ReactNode {
  if (owners.length === 0) return null;
  return (
    <Panel flush title={title} hint={hint}>
      <ul className="divide-y">
        {mergeUnread(owners).map((owner) => (
          <li key={owner.id} className="flex flex-col gap-2 px-4 py-3">
            <p className="flex flex-wrap items-baseline gap-x-3">
              <span className="font-semibold">{owner.name}</span>
              {owner.from && <span className="text-xs wrap-anywhere text-muted">from {owner.from}</span>}
            </p>
            <Problem owner={owner} />
            {owner.queues.map((queue) => (
              <div
                key={queue.id}
                role="group"
                aria-label={`Queue ${queue.id}`}
                className="grid grid-cols-2 gap-x-6 gap-y-2 lg:grid-cols-[11rem_repeat(4,minmax(0,1fr))]"
              >
                <p className="flex flex-wrap content-start items-center gap-2 font-mono text-xs leading-5 wrap-anywhere max-lg:col-span-full">
                  {queue.id} <Trouble queue={queue} />
                </p>
                {measures.map((measure) => (
                  <Figure key={measure.name} measure={measure} queue={queue} interval={interval} drawn />
                ))}
                {queue.gatedReason && (
                  <p className="col-span-full font-mono text-xs wrap-anywhere text-muted lg:col-start-2">
                    {queue.gatedReason}
                  </p>
                )}
              </div>
            ))}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function Queues(): ReactNode {
  return (
    <Loaded query={useView("operators/queues", {})}>
      {({ operators, controllers, interval, window }) => (
        <>
          <Owners
            title="Orkestra's queues"
            hint="The error rate is since the leader started. The gate is one flag for the whole kind."
            owners={operators}
            measures={[DEPTH, WORKERS, ERRORS, GATE]}
            interval={interval}
          />
          <Owners
            title="Flux's queues"
            hint="From each controller's workqueue metrics."
            owners={controllers}
            measures={[DEPTH, WORKERS, ERRORS]}
            interval={interval}
          />
          {operators.length + controllers.length === 0 && (
            <Panel title="Flux's queues">
              <p className="text-muted">
                Queues are read from Flux&apos;s controllers, and none of their Deployments is in view.
              </p>
            </Panel>
          )}
          {[...operators, ...controllers].some(({ queues }) => queues.length > 0) && (
            <p className="text-xs text-muted">
              Read every {formatAge(interval)} and kept for {formatAge(window)}. None of these figures is
              predicted.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}
