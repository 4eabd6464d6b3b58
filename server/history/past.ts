import { LRUCache } from "lru-cache";
import type { RecordedWindow } from "@/lib/api/history/incidents";
import type { SourceInfo } from "@/lib/api/view";
import { BadInput, SluiceError } from "@/lib/base/errors";
import { formatTime, MINUTE } from "@/lib/base/time";
import type { State } from "@/lib/history/documents";
import { actionRecord, changeRecord, type IncidentRecord, type Span } from "@/lib/history/records";
import { gapsIn } from "@/lib/history/spans";
import type { StoryParts } from "@/lib/history/story";
import { asSeenBy, maySee, type PastViewer, stagesSeenBy } from "@/lib/history/viewer";
import type { Scope } from "@/lib/store/scope";
import { Store } from "@/lib/store/store";
import type { Finding } from "@/lib/triage/finding";
import type { Scene } from "@/lib/triage/scene";
import { triage } from "@/lib/triage/triage";
import { Runtime } from "@/server/runtime";
import { inSlices } from "@/server/slices";
import type { Source } from "@/server/sources/source";
import { type Archive, LONGEST_SILENCE } from "./archive";
import { historyProblem } from "./problem";
import { parseMoment } from "@/lib/history/moment";
import { HISTORY_OFF, type HistoryStatus } from "@/lib/history/status";

type Present = Pick<Runtime, "settings"> & { history?: HistoryStatus; source: Pick<Source, "info" | "now"> };

function sourceOf(state: State, { name, flags, mode }: SourceInfo, at: number): Source {
  const rewound = { at: formatTime(at), from: mode === "demo" ? mode : ("live" as const) };
  return {
    info: { mode: "snapshot", name, flags, rewound },
    store: Store.of(state.cluster),
    // A prologue is looked at only when something happens, and its clock ran on in between.
    now: () => (at - state.now > 2 * LONGEST_SILENCE ? at : state.now),
    start: () => undefined,
    synced: Promise.resolve(),
    problem: () => undefined,
  };
}

const triageOf = (scene: Scene): Promise<readonly Finding[]> => inSlices(scene, () => triage(scene));

/** One cluster's past, for a viewer. A moment of it is a source like the others. */
export class Past {
  /** Reads wait while a prologue is being recorded. */
  filled?: Promise<unknown>;
  // Moments share the objects that they have in common.
  private readonly runtimes = new LRUCache<string, Runtime, number>({
    max: 8,
    ttl: 5 * MINUTE,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: at }) => this.rewind(at),
  });
  private readonly findings = new LRUCache<string, readonly Finding[]>({
    maxSize: 50_000,
    sizeCalculation: (all) =>
      all.reduce((size, { blocked }) => size + 1 + Math.floor(blocked.length / 10), 1),
  });

  constructor(
    readonly archive: Archive,
    readonly present: Present,
    private readonly location: string,
  ) {}

  /** The cluster as it was. Its contexts are cut to a viewer's scope as the present's are. */
  runtimeAt(at: number): Promise<Runtime> {
    if (at > this.present.source.now() + LONGEST_SILENCE)
      throw new BadInput(`${formatTime(at)} is in the future.`);
    // A time just past may come to stand for a later moment, once that is written.
    return this.reading(async () =>
      this.runtimes.forceFetch(`${at} ${await this.archive.momentFor(at)}`, { context: at }),
    );
  }

  window(scope: Scope, window: Span, until?: number): Promise<RecordedWindow> {
    return this.reading(async () => {
      const viewer = await this.viewer(scope, until);
      const records: IncidentRecord[] = [];
      for (const recorded of await this.archive.incidents(window)) {
        const record = await asSeenBy(viewer, recorded);
        if (record && record.openedAt <= window.to) records.push(record);
      }
      records.sort((left, right) => right.openedAt - left.openedAt);
      return { window, records, ...(await this.marks(scope, window)) };
    });
  }

  story(scope: Scope, id: string, until?: number): Promise<StoryParts | undefined> {
    return this.reading(async () => {
      const viewer = await this.viewer(scope, until);
      const recorded = await this.archive.incident(id);
      const record = recorded && (await asSeenBy(viewer, recorded));
      if (!recorded || !record) return undefined;
      const stages = await stagesSeenBy(viewer, recorded, record, await this.archive.stages(id));
      const window = { from: record.openedAt, to: record.resolvedAt ?? until ?? this.present.source.now() };
      return { record, stages, ...(await this.marks(scope, window)) };
    });
  }

  private async marks(scope: Scope, window: Span): Promise<Pick<StoryParts, "changes" | "actions" | "gaps">> {
    const { archive } = this;
    const spans = await archive.spans();
    const last = spans.at(-1);
    if (last && this.present.source.now() - last.to <= LONGEST_SILENCE) last.to = Infinity;
    return {
      changes: (await archive.entries("change", changeRecord, window)).filter(({ ref }) =>
        maySee(scope, ref),
      ),
      actions: (await archive.entries("action", actionRecord, window)).filter(({ ref }) =>
        maySee(scope, ref),
      ),
      gaps: gapsIn(window, spans),
    };
  }

  private async viewer(scope: Scope, until: number | undefined): Promise<PastViewer> {
    const spans = await this.archive.spans();
    const findingsAt = async (time: number): Promise<readonly Finding[]> => {
      // An incident can outlast the oldest moment that is kept, or open while the database is away.
      const span = spans.find(({ to }) => to >= time) ?? spans.at(-1);
      if (!span) return [];
      const at = Math.min(span.to, Math.max(time, span.from));
      if (at > (until ?? Infinity)) return [];
      const key = `${scope.key} ${at}`;
      const findings = this.findings.get(key) ?? (await triageOf((await this.rewind(at)).contextFor(scope)));
      this.findings.set(key, findings);
      return findings;
    };
    return { scope, until, now: this.present.source.now(), findingsAt };
  }

  private async rewind(at: number): Promise<Runtime> {
    const state = await this.archive.stateAt(at);
    const runtime = new Runtime(sourceOf(state, this.present.source.info, at), this.present.settings);
    runtime.history = this.present.history ?? HISTORY_OFF;
    runtime.remember(state);
    return runtime;
  }

  private async reading<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      await this.filled;
      return await work();
    } catch (error) {
      throw error instanceof SluiceError ? error : historyProblem(this.location, error);
    }
  }
}

/** `at` is as a person wrote it. */
export function rewound(past: Past | undefined, at: string, now: number): Promise<Runtime> {
  const moment = parseMoment("at", at, now);
  if (!past)
    throw new SluiceError(
      404,
      "history-off",
      "There is no history to rewind: it is off, or this is a snapshot.",
    );
  return past.runtimeAt(moment);
}
