import { appendFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Kysely, Migrator, PostgresDialect, sql, SqliteDialect } from "kysely";
import { BadInput } from "@/lib/base/errors";
import { SECOND } from "@/lib/base/time";
import { type Db, MIGRATIONS, type Tables } from "./schema";
import { IN_MEMORY, isPostgresUrl } from "./options";
import { asCalled } from "@/server/program-name";

/** All that differs between SQLite and PostgreSQL. Every query is written once, on `db`. */
export interface Database {
  db: Db;
  /** What the history takes up, in bytes. */
  size(): Promise<number>;
  /** Call it before a write. It waits if the disk is far behind, without holding up the server. */
  catchUp(): Promise<void>;
  /** Hands back the room that deleted rows took. */
  shrink(): Promise<void>;
  close(): Promise<void>;
}

interface Driver extends Database {
  /** Runs once the database is known to be ours. */
  prepare(): Promise<void>;
  isShared: boolean;
}

async function numberFrom(db: Db, query: string): Promise<number> {
  const { rows } = await sql.raw<{ amount: unknown }>(query).execute(db);
  return Number(rows[0]?.amount ?? 0);
}

const CHECKPOINT_GAP = 2 * SECOND;
const LONGEST_LOG = 128 * 2 ** 20;

/** A checkpoint waits for the disk, at times for seconds, so it runs on another thread. */
async function checkpointsAside(path: string): Promise<Pick<Database, "catchUp" | "close">> {
  const { default: AsyncSqlite } = await import("libsql/promise");
  const aside = new AsyncSqlite(path, {});
  let running: Promise<unknown> | undefined;
  // One that fails is tried again, and a disk that stays full fails the next write.
  const ended = (): undefined => (running = undefined);
  const checkpoint = (): Promise<unknown> =>
    (running ??= Promise.resolve(aside.exec("pragma wal_checkpoint(passive)")).then(ended, ended));
  const timer = setInterval(() => void checkpoint(), CHECKPOINT_GAP).unref();
  return {
    async catchUp() {
      if ((statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0) < LONGEST_LOG) return;
      // The log starts over only after a checkpoint that no write has followed.
      await running;
      await checkpoint();
    },
    async close() {
      clearInterval(timer);
      await running;
      aside.close();
    },
  };
}

async function sqlite(path: string, mayCreate: boolean): Promise<Driver> {
  if (path !== IN_MEMORY && !existsSync(path)) {
    if (!mayCreate)
      throw new BadInput(asCalled("it does not exist. `sluice serve` records the history while it runs"));
    // It holds all that Sluice's account may list.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    appendFileSync(path, "", { mode: 0o600 });
  }
  if (path !== IN_MEMORY && statSync(path).isDirectory())
    throw new BadInput("it is a folder. Name a file in it");
  const { default: Sqlite } = await import("libsql");
  const database = new Sqlite(path);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  const run = (statements: string): Promise<void> => Promise.resolve(void database.exec(statements));
  // The wait holds up the whole process, so it is short, and the write is tried again later.
  database.exec("pragma busy_timeout = 250");
  let checkpoints: Pick<Database, "catchUp" | "close"> | undefined;
  return {
    db,
    isShared: false,
    // A kill loses nothing that was committed. A power cut may lose the last moments, and breaks nothing.
    async prepare() {
      await run(`pragma auto_vacuum = incremental; pragma journal_mode = wal; pragma synchronous = normal;
      pragma journal_size_limit = ${8 * 2 ** 20}; pragma wal_autocheckpoint = 0`);
      if (path !== IN_MEMORY) checkpoints = await checkpointsAside(path);
    },
    size: () =>
      numberFrom(
        db,
        "select (page_count - freelist_count) * page_size as amount from pragma_page_count, pragma_freelist_count, pragma_page_size",
      ),
    catchUp: async () => checkpoints?.catchUp(),
    shrink: () => run("pragma incremental_vacuum(5000)"),
    async close() {
      await checkpoints?.close();
      // So that the one file is all there is to copy.
      if (mayCreate) await run("pragma wal_checkpoint(truncate)");
      await db.destroy();
    },
  };
}

// A table's file does not shrink when rows go, so rows are counted: the header and index entries of each, and its text.
const POSTGRES_SIZE = `select ${["documents", "incidents", "entries"]
  .map((table) => `(select coalesce(sum(pg_column_size(body) + 250), 0) from sluice_${table})`)
  .join(" + ")} as amount`;

async function postgres(connectionString: string): Promise<Driver> {
  const { default: pg } = await import("pg");
  const pool = new pg.Pool({
    connectionString,
    max: 4,
    connectionTimeoutMillis: 5 * SECOND,
    query_timeout: 30 * SECOND,
    // A replica that freezes in mid-write must not keep the others from taking over.
    idle_in_transaction_session_timeout: 15 * SECOND,
    keepAlive: true,
    allowExitOnIdle: true,
  });
  // Unheard, a lost connection would end the process. The next query reports it.
  const ignore = (): void => undefined;
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  const nothing = (): Promise<void> => Promise.resolve();
  return {
    db,
    isShared: true,
    prepare: nothing,
    catchUp: nothing,
    shrink: nothing,
    close: () => db.destroy(),
    size: () => numberFrom(db, POSTGRES_SIZE),
  };
}

/** Reads only, so that what is refused stays untouched. */
async function formatsIn({ db, isShared }: Driver): Promise<string[]> {
  const listing = isShared
    ? sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`
    : sql<{ name: string }>`select name from sqlite_master where type = 'table'`;
  const tables = (await listing.execute(db)).rows.map(({ name }) => name);
  if (!tables.includes("sluice_migrations")) {
    if (tables.length > 0 && !isShared) throw new BadInput("it is another program's database");
    return [];
  }
  const formats = (await db.selectFrom("sluice_migrations").select("name").execute()).map(({ name }) => name);
  if (formats.some((name) => !Object.hasOwn(MIGRATIONS, name)))
    throw new BadInput(
      "a newer Sluice wrote it, so it is left as it is. Upgrade Sluice, or give another --history",
    );
  return formats;
}

/** A path, a PostgreSQL URL or `IN_MEMORY`. To `record` creates it, or brings it to the present format. */
export async function openDatabase(location: string, purpose: "record" | "read"): Promise<Database> {
  const driver = await (isPostgresUrl(location)
    ? postgres(location)
    : sqlite(location, purpose === "record"));
  const { db } = driver;
  let isPrepared = false;
  try {
    const isCurrent = (await formatsIn(driver)).length === Object.keys(MIGRATIONS).length;
    if (purpose === "read") {
      if (isCurrent) return driver;
      throw new BadInput(
        asCalled("this version of Sluice has recorded nothing in it. Run `sluice serve` with it first"),
      );
    }
    await driver.prepare();
    isPrepared = true;
    const { error } = await new Migrator({
      db,
      provider: { getMigrations: () => Promise.resolve(MIGRATIONS) },
      migrationTableName: "sluice_migrations",
      migrationLockTableName: "sluice_migrations_lock",
    }).migrateToLatest();
    if (error) throw new Error("it cannot be brought to this version's format", { cause: error });
    return driver;
  } catch (error) {
    await (isPrepared ? driver.close() : db.destroy()).catch(() => undefined);
    throw error;
  }
}
