import { MINUTE } from "@/lib/base/time";
import { type Database, openDatabase } from "./database";
import { enforceLimits } from "./retention";

const PRUNE_GAP = 2 * MINUTE;

/** One connection for all clusters of a process. With one each, SQLite would make them wait for each other's lock. */
export class SharedDatabase {
  isTooLarge = false;
  private opening?: Promise<Database>;
  private users = 0;
  private prunedAt = -Infinity;

  constructor(private readonly maxSize: number) {}

  /** It is closed once the last who uses it is done. */
  async use(work: () => Promise<void>): Promise<void> {
    this.users += 1;
    await work();
    if (--this.users === 0) await this.opening?.then((database) => database.close()).catch(() => undefined);
  }

  open(location: string): Promise<Database> {
    return (this.opening ??= openDatabase(location, "record").catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    }));
  }

  async prune(now: number): Promise<void> {
    if (!this.opening || performance.now() - this.prunedAt < PRUNE_GAP) return;
    this.prunedAt = performance.now();
    this.isTooLarge = !(await enforceLimits(await this.opening, this.maxSize, now));
  }
}
