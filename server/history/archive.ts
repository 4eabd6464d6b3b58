import type { SelectQueryBuilder } from "kysely";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { z } from "zod";
import { SluiceError } from "@/lib/base/errors";
import { tryParseJson } from "@/lib/base/fields";
import { formatTime, SECOND } from "@/lib/base/time";
import { KIND_DOCUMENTS, kindIdOf, REMEMBERED, Replay, type State } from "@/lib/history/documents";
import {
  type IncidentRecord,
  incidentRecord,
  type Span,
  type Stage,
  stageRecord,
} from "@/lib/history/records";
import { inBatches } from "./batches";
import { DocumentReader } from "./documents";
import { type Db, type EntryType, STILL, type Tables } from "./schema";

/** A recorder writes at least every few seconds. Until it has been silent this long, its last moment stands. */
export const LONGEST_SILENCE = 20 * SECOND;

const MOST_STAGES = 300;
const MOST_ENTRIES = 20_000;

/** One row that cannot be read must not cost the others. */
const readAll = <Value>(schema: z.ZodType<Value>, rows: readonly { body: string }[]): Value[] =>
  rows.flatMap(({ body }) => schema.safeParse(tryParseJson(body)).data ?? []);

/** Reads one cluster's past, with Sluice's own rights. All that it returns has been committed. */
export class Archive {
  private readonly parsed = new LRUCache<string, IncidentRecord>({ max: 5000 });
  // It holds a whole cluster, so it goes when nobody has rewound for a while.
  private readonly cursor = new LRUCache<"only", { reader: DocumentReader; replay: Replay }>({
    max: 1,
    ttl: 300 * SECOND,
    ttlAutopurge: true,
  });
  private readonly inTurn = pLimit(1);

  constructor(
    readonly db: Db,
    readonly cluster: number,
  ) {}

  /** When the cluster was recorded, oldest first. */
  spans(): Promise<Span[]> {
    return this.db
      .selectFrom("sluice_spans")
      .select(["at as from", "until as to"])
      .where("cluster", "=", this.cluster)
      .orderBy("at")
      .execute();
  }

  /** Those that lasted into the window, newest first. */
  async incidents({ from, to }: Span): Promise<IncidentRecord[]> {
    const all = this.db.selectFrom("sluice_incidents").where("cluster", "=", this.cluster);
    const listed = await all
      .select(["id", "written"])
      .where("at", "<=", to)
      .where("until", ">=", from)
      .orderBy("at", "desc")
      .orderBy("id")
      .execute();
    const found = new Map(listed.map(({ id, written }) => [id, this.parsed.get(`${id} ${written}`)]));
    const missing = listed.flatMap(({ id }) => (found.get(id) ? [] : id));
    await inBatches(missing, async (ids) => {
      for (const row of await all.select(["id", "written", "body"]).where("id", "in", ids).execute()) {
        const [record] = readAll(incidentRecord, [row]);
        this.parsed.set(`${row.id} ${row.written}`, record);
        found.set(row.id, record);
      }
    });
    return [...found.values()].flatMap((record) => record ?? []);
  }

  async incident(id: string): Promise<IncidentRecord | undefined> {
    const rows = await this.db
      .selectFrom("sluice_incidents")
      .select("body")
      .where("cluster", "=", this.cluster)
      .where("id", "=", id)
      .execute();
    return readAll(incidentRecord, rows)[0];
  }

  /** Oldest first. Of an incident that has flapped for days, the first and the latest. */
  async stages(incident: string): Promise<Stage[]> {
    const all = this.entriesOf("stage", incident);
    const latest = await all.orderBy("at", "desc").limit(MOST_STAGES).execute();
    const first = latest.length < MOST_STAGES ? [] : await all.orderBy("at").limit(1).execute();
    return readAll(stageRecord, [...first, ...latest.reverse()]);
  }

  /** Newest first. */
  async entries<Value>(
    type: EntryType,
    schema: z.ZodType<Value>,
    { from, to }: Span,
    most = MOST_ENTRIES,
  ): Promise<Value[]> {
    const within = this.entriesOf(type, "").where("at", ">=", from).where("at", "<=", to);
    return readAll(schema, await within.orderBy("at", "desc").limit(most).execute());
  }

  /** The recorded moment that stands for a time. It throws if that time was not recorded. */
  async momentFor(at: number): Promise<number> {
    const spans = await this.spans();
    const [before, after] = [spans.findLast(({ from }) => from <= at), spans.find(({ from }) => from > at)];
    if (before && at <= before.to + (after ? 0 : LONGEST_SILENCE)) return Math.min(at, before.to);
    const nearest = [
      before && `ends at ${formatTime(before.to)}`,
      after && `${before ? "goes on" : "begins"} at ${formatTime(after.from)}`,
    ];
    const hint = spans.length > 0 ? ` The history ${nearest.filter(Boolean).join(" and ")}.` : "";
    throw new SluiceError(404, "not-recorded", `Nothing was recorded at ${formatTime(at)}.${hint}`);
  }

  async stateAt(time: number): Promise<State> {
    const at = await this.momentFor(time);
    return this.inTurn(async () => {
      let cursor = this.cursor.get("only");
      this.cursor.clear();
      const position = cursor?.reader.position ?? at;
      const [oldest] = await this.spans();
      // The rows that it would have to take back may have been dropped since.
      if (!cursor || position < (oldest?.from ?? 0))
        cursor = { reader: new DocumentReader(this.db, this.cluster), replay: new Replay() };
      const { reader, replay } = cursor;
      await reader.moveTo(at, (writes) => replay.take(writes));
      const state = replay.state();
      this.cursor.set("only", cursor);
      return state;
    });
  }

  /** What the last recorder remembered, without the objects. */
  async remembered(documents = REMEMBERED): Promise<Pick<State, "recent" | "changes">> {
    const replay = new Replay();
    await new DocumentReader(this.db, this.cluster, documents).moveTo(STILL - 1, (writes) =>
      replay.take(writes),
    );
    return replay.state();
  }

  /** The ids of the kinds that were ever watched. */
  async kindIds(): Promise<string[]> {
    const rows = await this.db
      .selectFrom("sluice_documents")
      .select("name")
      .distinct()
      .where("cluster", "=", this.cluster)
      .where("name", "like", `${KIND_DOCUMENTS}%`)
      .execute();
    return rows.map(({ name }) => kindIdOf(name));
  }

  private entriesOf(
    type: EntryType,
    owner: string,
  ): SelectQueryBuilder<Tables, "sluice_entries", { body: string }> {
    return this.db
      .selectFrom("sluice_entries")
      .select("body")
      .where("cluster", "=", this.cluster)
      .where("type", "=", type)
      .where("owner", "=", owner);
  }
}
