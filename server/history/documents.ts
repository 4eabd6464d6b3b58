// Documents as rows. A changed one is stored as its difference from the last whole one, so any moment takes at most
// two rows of each, and old rows can go one by one.
import { setImmediate as yieldToInput } from "node:timers/promises";
import { type ExpressionBuilder, type SelectQueryBuilder, type SqlBool, type Expression } from "kysely";
import { joined } from "@/lib/base/collections";
import type { DocumentWrite } from "@/lib/history/documents";
import { applyPatch, diff } from "@/lib/stream/patch";
import { inBatches } from "./batches";
import { type Db, STILL, type Tables } from "./schema";

type Row = Tables["sluice_documents"];
type HeldRow = Pick<Row, "name" | "patch" | "body">;

/** A difference larger than this share of the document is not worth keeping. */
const LARGEST_PATCH = 0.5;

interface Whole {
  value: unknown;
  length: number;
}

/** Writes one cluster's documents. After a write has failed it is out of step, and must be replaced. */
export class DocumentWriter {
  private readonly wholes = new Map<string, Whole>();

  constructor(private readonly cluster: number) {}

  /** The first write, which takes every document. It leaves alone the rows that still say the same. */
  async resume(db: Db, writes: Iterable<DocumentWrite>, at: number): Promise<void> {
    const held = await allRowsAt(db, this.cluster, STILL - 1);
    const patched = new Set(held.flatMap(({ name, patch }) => (patch ? name : [])));
    const stale = new Map(held.map(({ name, body }) => [name, body]));
    const rows: HeldRow[] = [];
    for (const [name, value] of writes) {
      if (value === undefined) continue;
      const row = this.whole(name, value);
      if (!patched.has(name) && stale.get(name) === row.body) stale.delete(name);
      else rows.push(row);
      if (this.wholes.size % 1000 === 0) await yieldToInput();
    }
    await this.store(db, at, rows, [...stale.keys()]);
  }

  async write(db: Db, writes: Iterable<DocumentWrite>, at: number): Promise<void> {
    const rows: HeldRow[] = [];
    const replaced: string[] = [];
    for (const [name, value] of writes) {
      const whole = this.wholes.get(name);
      const body = whole && value !== undefined && JSON.stringify(diff(whole.value, value) ?? null);
      if (body && body.length < whole.length * LARGEST_PATCH) {
        rows.push({ name, patch: 1, body });
        continue;
      }
      if (whole) replaced.push(name);
      if (value === undefined) this.wholes.delete(name);
      else rows.push(this.whole(name, value));
    }
    await this.store(db, at, rows, replaced);
  }

  private whole(name: string, value: unknown): HeldRow {
    const body = JSON.stringify(value);
    this.wholes.set(name, { value, length: body.length });
    return { name, patch: 0, body };
  }

  private async store(
    db: Db,
    at: number,
    rows: readonly HeldRow[],
    replaced: readonly string[],
  ): Promise<void> {
    const { cluster } = this;
    const ending = db
      .updateTable("sluice_documents")
      .set({ until: at })
      .where("cluster", "=", cluster)
      .where("until", "=", STILL);
    const patched = rows.flatMap(({ name, patch }) => (patch ? name : []));
    await inBatches(replaced, (names) => ending.where("name", "in", names).execute());
    await inBatches(patched, (names) => ending.where("name", "in", names).where("patch", "=", 1).execute());
    await inBatches(rows, (batch) =>
      db
        .insertInto("sluice_documents")
        .values(batch.map((row) => ({ cluster, at, until: STILL, ...row })))
        .execute(),
    );
  }
}

type Filter = (row: ExpressionBuilder<Tables, "sluice_documents">) => Expression<SqlBool>;

function holdingAt(
  db: Db,
  cluster: number,
  at: number,
): SelectQueryBuilder<Tables, "sluice_documents", HeldRow> {
  return db
    .selectFrom("sluice_documents")
    .select(["name", "patch", "body"])
    .where("cluster", "=", cluster)
    .where("at", "<=", at);
}

function rowsAt(db: Db, cluster: number, at: number, ...filters: Filter[]): Promise<HeldRow[]> {
  return holdingAt(db, cluster, at)
    .where((row) => row.and([row("until", ">", at), ...filters.map((filter) => filter(row))]))
    .execute();
}

const PAGE = 1000;

/** A page at a time, since SQLite does not yield. Rows that end meanwhile are read last, so some may come twice. */
async function allRowsAt(db: Db, cluster: number, at: number): Promise<HeldRow[]> {
  const standing = holdingAt(db, cluster, at).where("until", "=", STILL).orderBy("name").limit(PAGE);
  const pages: HeldRow[][] = [];
  for (let from: string | undefined = ""; from !== undefined; await yieldToInput()) {
    const page: HeldRow[] = await standing.where("name", ">=", from).execute();
    pages.push(page);
    from = page[PAGE - 1]?.name;
  }
  return joined([...pages, await rowsAt(db, cluster, at, (row) => row("until", "<", STILL))]);
}

interface Bodies {
  whole?: string;
  patch?: string;
}

function valueOf({ whole, patch }: Bodies): unknown {
  const [value, difference]: unknown[] = [whole, patch].map((body): unknown => body && JSON.parse(body));
  return value !== undefined && difference ? applyPatch(value, difference) : value;
}

/** Moves through time, and reads only the rows that differ between where it was and where it goes. */
export class DocumentReader {
  private readonly held = new Map<string, Bodies>();
  position?: number;

  constructor(
    private readonly db: Db,
    private readonly cluster: number,
    /** Only the documents whose names begin so. */
    private readonly prefixes?: readonly string[],
  ) {}

  /** Hands over the documents that differ, a few at a time. */
  async moveTo(at: number, take: (writes: DocumentWrite[]) => void): Promise<void> {
    const { position, held } = this;
    const gone = position === undefined ? [] : await this.onlyAt(position, at);
    const added = await this.onlyAt(at, position);
    const touched = new Map<string, Bodies>();
    const note = ({ name, patch }: HeldRow, body?: string): void => {
      const bodies = held.get(name) ?? {};
      bodies[patch ? "patch" : "whole"] = body;
      held.set(name, bodies);
      touched.set(name, bodies);
    };
    for (const row of gone) note(row);
    await inBatches(added, (rows) => rows.forEach((row) => note(row, row.body)));
    for (const [name, { whole }] of touched) if (whole === undefined) held.delete(name);
    this.position = at;
    await inBatches([...touched], (batch) => take(batch.map(([name, bodies]) => [name, valueOf(bodies)])));
  }

  private onlyAt(at: number, other: number | undefined): Promise<HeldRow[]> {
    const { prefixes } = this;
    const filters: Filter[] = [];
    if (other !== undefined)
      filters.push((row) => (other < at ? row("at", ">", other) : row("until", "<=", other)));
    if (prefixes) filters.push((row) => row.or(prefixes.map((prefix) => row("name", "like", `${prefix}%`))));
    return filters.length > 0
      ? rowsAt(this.db, this.cluster, at, ...filters)
      : allRowsAt(this.db, this.cluster, at);
  }
}
