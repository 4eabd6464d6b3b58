import { messageOf } from "@/lib/base/errors";
import { type Fields, textAt } from "@/lib/base/fields";
import { ingest } from "@/lib/store/ingest";
import type { KubeObject } from "@/lib/store/object";
import { shareParts } from "@/lib/store/share";
import { type Collection, EXPIRED, type WatchEvent } from "@/server/kube/collection";
import { hasStatus } from "@/server/kube/failures";
import { log } from "@/server/log";
import type { Sink } from "./sink";
import type { WatchStatus } from "./watch-status";
import { SECOND } from "@/lib/base/time";
import { isFlux } from "@/lib/flux/kinds";
import { giveWay } from "@/server/slices";

// A list that outlives the server's history this often is asked for in one piece, which cannot expire.
const EXPIRIES_BEFORE_ONE_PAGE = 2;

// A first answer on Flux's kinds need not share the processor with the much longer lists of Pods and Events.
const GIVES_WAY_FOR = 6 * SECOND;

function placeOf(item: Fields): { namespace?: string; name: string } {
  return { namespace: textAt(item, "metadata", "namespace"), name: textAt(item, "metadata", "name") ?? "" };
}

/** Copies lists and changes into a sink, and remembers how far it has come. */
export class Mirror {
  /** Undefined when only a list can bring the sink up to date. */
  resourceVersion?: string;
  private expiries = 0;

  constructor(
    private readonly sink: Sink,
    private readonly standing: WatchStatus,
    private mayBeBehind = false,
  ) {}

  /** The sink keeps the old objects until the last page is in. */
  async list(collection: Collection, signal: AbortSignal): Promise<string> {
    const malformed = new Map<string, string>();
    let objects: KubeObject[] = [];
    let read = 0;
    let resourceVersion = "";
    const isLater = !isFlux(collection.resource) && !this.standing.holdsObjects();
    const patientUntil = isLater ? performance.now() + GIVES_WAY_FOR : 0;
    try {
      const limit = this.expiries < EXPIRIES_BEFORE_ONE_PAGE ? undefined : 0;
      // A later list must not go back in time, nor meet again what made the first one fail.
      const pages = this.mayBeBehind ? collection.quickPages(signal) : collection.pages(signal, limit);
      this.mayBeBehind = false;
      for await (const page of pages) {
        for (const item of page.items) {
          const object = admit(item, malformed, this.sink);
          if (object) objects.push(shareParts(object, objects.at(-1)));
        }
        objects = this.sink.thin?.(objects) ?? objects;
        read += page.items.length;
        resourceVersion = page.resourceVersion;
        this.standing.progress(read, page.remaining);
        await giveWay(patientUntil);
      }
    } catch (error) {
      if (hasStatus(error, EXPIRED)) this.expiries++;
      throw error;
    }
    signal.throwIfAborted();
    this.expiries = 0;
    this.sink.replace(objects);
    this.standing.malformed = malformed;
    this.standing.listed();
    return (this.resourceVersion = resourceVersion);
  }

  /** A server restored from a backup accepts a watch from a version that it has yet to reach, and then says nothing. */
  async checkHistory(collection: Collection, signal: AbortSignal): Promise<void> {
    for await (const { resourceVersion } of collection.pages(signal, 1)) {
      if (Number(resourceVersion) < Number(this.resourceVersion)) this.resourceVersion = undefined;
      return;
    }
  }

  apply(event: WatchEvent): void {
    if (event.type !== "bookmark") {
      const { malformed } = this.standing;
      const before = malformed.size;
      const object = admit(event.item, malformed, this.sink);
      if (event.type === "remove") malformed.delete(JSON.stringify(placeOf(event.item)));
      if (object && event.type === "put") this.sink.put(object);
      // What was held of an object that has become unreadable is out of date, so it goes too.
      else this.sink.remove(object ?? identityOf(event.item));
      if (malformed.size !== before) this.standing.publish();
    }
    this.resourceVersion = event.resourceVersion ?? this.resourceVersion;
  }
}

function identityOf(item: Fields): KubeObject {
  return {
    apiVersion: textAt(item, "apiVersion") ?? "",
    kind: textAt(item, "kind") ?? "",
    metadata: placeOf(item),
  };
}

function admit(item: Fields, malformed: Map<string, string>, sink: Sink): KubeObject | undefined {
  try {
    const object = ingest(item);
    if (malformed.size > 0) malformed.delete(JSON.stringify(placeOf(item)));
    return sink.trim?.(object) ?? object;
  } catch (error) {
    const cause = error instanceof RangeError ? "it is nested too deeply" : messageOf(error);
    const key = JSON.stringify(placeOf(item));
    if (!malformed.has(key)) log.warn({ kind: item.kind, ...placeOf(item), cause }, "An object was skipped");
    malformed.set(key, cause);
    return undefined;
  }
}
