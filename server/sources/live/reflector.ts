import { messageOf, SluiceError } from "@/lib/base/errors";
import { MINUTE, SECOND } from "@/lib/base/time";
import type { CoverageState, KindStatus } from "@/lib/store/coverage";
import { type Kind, KNOWN_KINDS } from "@/lib/store/kinds";
import { ApiError } from "@/server/kube/api";
import { Backoff, pause } from "@/server/kube/backoff";
import { type ApiClient, BRIEFLY } from "@/server/kube/client";
import { Collection, EXPIRED, type Selection } from "@/server/kube/collection";
import type { Discovery } from "@/server/kube/discovery";
import { hasStatus } from "@/server/kube/failures";
import { OWN_ACCOUNT } from "@/server/kube/identity";
import type { Liveness } from "@/server/kube/liveness";
import { log } from "@/server/log";
import { Mirror } from "./mirror";
import { forbidden, missingRule, notInstalled, troubleIn } from "./reasons";
import type { Sink } from "./sink";
import { WatchStatus } from "./watch-status";

export interface Upstream {
  client: ApiClient;
  discovery: Discovery;
  liveness: Liveness;
  /** Called when a reflector's first attempt has come to an end. */
  settled: () => void;
  /** Nothing that has namespaces is to be listed across the cluster. */
  isConfined?: boolean;
  /** A first list may then be a moment behind. A report answers before its watches have caught up. */
  isServing?: boolean;
}

// A 410 comes inside an accepted watch, so a resumed one counts as current only after a moment.
const WATCH_PROVEN_AFTER = SECOND / 4;
const WATCH_HEALTHY_AFTER = 2 * SECOND;
const ABSENT_KIND_POLL = 10 * SECOND;
const RELIST_WITHOUT_WATCH = 30 * SECOND;
const LONGEST_RETRY_AFTER = 5 * MINUTE;
// One broken kind, such as one whose conversion webhook is down, must not keep Sluice from answering about the rest.
const PATIENCE = { broken: 3 * SECOND, throttled: 30 * SECOND };
// An API server answers 429 while it fills its cache of a kind, as it does when the kind is first asked for.
const UNREMARKABLE_THROTTLING = 10 * SECOND;

type Level = "debug" | "warn" | "error";

/** Keeps a sink equal to one collection on the API server: list, watch from there, and start over when need be. */
export class Reflector {
  readonly standing: WatchStatus;
  /** As discovery last said. */
  isNamespaced = false;
  private readonly mirror: Mirror;
  private readonly backoff = new Backoff();
  private readonly stopped = new AbortController();
  /** Ends the present watch or wait. */
  private nudge = new AbortController();
  private collection?: Collection;
  /** A collection whose kind is now served at a version that suits better. */
  private superseded?: Collection;
  private trouble?: { since: number; message: string; level?: Level };
  private refusedWhileReady = false;

  constructor(
    private readonly upstream: Upstream,
    readonly kind: Kind,
    private readonly sink: Sink,
    private readonly selection: Selection = {},
  ) {
    this.standing = new WatchStatus(sink, upstream.liveness, upstream.settled);
    this.mirror = new Mirror(sink, this.standing, upstream.isServing);
    this.standing.publish();
  }

  start(): this {
    this.run().catch((error: unknown) =>
      log.error({ err: error, kind: this.kind.id }, "A watch has stopped"),
    );
    return this;
  }

  private async run(): Promise<void> {
    while (!this.stopped.signal.aborted) {
      this.nudge = new AbortController();
      const wait = await this.attempt().catch((error: unknown) => this.recover(error));
      await pause(wait, this.nudge.signal);
    }
  }

  stop(): void {
    this.stopped.abort();
    this.nudge.abort();
    this.standing.close();
  }

  /** Something has changed that may make a missing or forbidden kind available. */
  retrySoon(): void {
    if (this.standing.holdsObjects()) return;
    this.backoff.reset();
    this.nudge.abort();
  }

  /** After an outage an open watch may lead nowhere, so it is started again. */
  reconnect(outageBegan: number): void {
    this.trouble = { since: Date.now(), message: "" };
    this.backoff.reset();
    this.nudge.abort();
    if (this.standing.holdsObjects())
      this.standing.interrupted("Catching up with the API server.", outageBegan);
    this.standing.showGap();
  }

  /** Returns how long to wait before the next attempt. */
  private async attempt(): Promise<number> {
    const { client, discovery } = this.upstream;
    const { signal } = this.stopped;
    if (!this.collection || this.collection === this.superseded) {
      const resource = await discovery.find(this.kind, SECOND / 4);
      signal.throwIfAborted();
      if (!resource) return this.refused(notInstalled(this.kind));
      this.isNamespaced = resource.namespaced;
      const isBeyond = resource.namespaced && this.upstream.isConfined && !this.selection.namespace;
      if (isBeyond) return this.refused(forbidden(this.kind, resource));
      this.collection = new Collection(client, OWN_ACCOUNT, resource, this.selection, BRIEFLY);
      this.mirror.resourceVersion = undefined;
      void this.awaitKnownVersion(this.collection);
    }
    const { collection, mirror } = this;
    if (this.trouble && mirror.resourceVersion) await mirror.checkHistory(collection, signal);
    const isResumed = mirror.resourceVersion !== undefined;
    const from = mirror.resourceVersion ?? (await mirror.list(collection, signal));
    try {
      await this.watch(collection, from, isResumed);
    } catch (error) {
      if (isResumed || !hasStatus(error, 403, 405)) throw error;
      mirror.resourceVersion = undefined;
      this.standing.interrupted(
        `Sluice may list this kind but not watch it. ${missingRule(collection.resource)}`,
      );
      return RELIST_WITHOUT_WATCH;
    }
    this.standing.interrupted("The watch has ended, and is being started again.");
    return this.backoff.next();
  }

  /** Discovery shows a new definition's versions one by one, and an upgrade adds more. Another version has other fields. */
  private async awaitKnownVersion(collection: Collection): Promise<void> {
    const { version } = collection.resource;
    const known = KNOWN_KINDS.find(({ id }) => id === this.kind.id);
    if (!known || known.version === version) return;
    const backoff = new Backoff();
    while (this.collection === collection && this.superseded !== collection) {
      await pause(backoff.next(), this.stopped.signal);
      if (this.stopped.signal.aborted) return;
      const found = await this.upstream.discovery.find(this.kind, SECOND).catch(() => undefined);
      if (found?.version !== known.version) continue;
      this.superseded = collection;
      this.nudge.abort();
    }
  }

  private async watch(collection: Collection, from: string, isResumed: boolean): Promise<void> {
    const { signal } = this.nudge;
    const timers: NodeJS.Timeout[] = [];
    try {
      const events = await collection.watch(from, signal);
      const prove = (): void => {
        this.trouble = undefined;
        this.refusedWhileReady = false;
        if (!signal.aborted) this.standing.current();
      };
      timers.push(setTimeout(prove, isResumed || this.trouble ? WATCH_PROVEN_AFTER : 0));
      timers.push(setTimeout(() => this.backoff.reset(), WATCH_HEALTHY_AFTER));
      for await (const event of events) if (!signal.aborted) this.mirror.apply(event);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      timers.forEach(clearTimeout);
    }
    this.stopped.signal.throwIfAborted();
  }

  private async recover(error: unknown): Promise<number> {
    if (this.stopped.signal.aborted) return 0;
    if (hasStatus(error, 403, 404)) {
      const resource = this.collection?.resource;
      // The kind may now be served at another version.
      this.collection = undefined;
      this.mirror.resourceVersion = undefined;
      return this.refused(error.apiStatus === 404 ? notInstalled(this.kind) : forbidden(this.kind, resource));
    }
    const isBug = !(error instanceof SluiceError);
    if (isBug || hasStatus(error, EXPIRED, 400, 504)) this.mirror.resourceVersion = undefined;
    this.refusedWhileReady = false;
    const failingFor = Date.now() - (this.trouble?.since ?? Date.now());
    const isUsual =
      hasStatus(error, 0, EXPIRED) || (hasStatus(error, 429) && failingFor < UNREMARKABLE_THROTTLING);
    this.report(messageOf(error), isBug ? "error" : isUsual ? "debug" : "warn");
    const mayHaveAppeared = this.collection && !hasStatus(error, 0);
    if (mayHaveAppeared || !this.standing.isUnavailable()) this.standing.interrupted(troubleIn(error));
    const patience = hasStatus(error, 429) ? PATIENCE.throttled : PATIENCE.broken;
    if (failingFor > patience && !this.upstream.liveness.outage) this.standing.settle();
    // The server's own wish is not cut short by a nudge.
    const retryAfter = error instanceof ApiError ? (error.retryAfter ?? 0) : 0;
    await pause(Math.min(retryAfter, LONGEST_RETRY_AFTER), this.stopped.signal);
    return this.backoff.next();
  }

  /** A server that is starting refuses kinds that it will soon serve, so objects go only when a ready one insists. */
  private async refused(status: KindStatus): Promise<number> {
    if (this.standing.holdsObjects()) {
      if (!this.refusedWhileReady) {
        this.standing.interrupted(status.reason ?? "");
        this.refusedWhileReady = await this.upstream.liveness.isReady(this.stopped.signal);
        return WATCH_PROVEN_AFTER + this.backoff.next();
      }
      if (status.state === "forbidden") this.sink.forgetAll();
      else this.sink.replace([]);
      this.standing.malformed.clear();
    }
    this.report(
      status.reason ?? "",
      status.state === "forbidden" && !this.upstream.isConfined ? "warn" : "debug",
      status.state,
    );
    this.standing.set(status);
    // Absent kinds all ask at the same moment, and so share one discovery request.
    return this.backoff.isAtLongest()
      ? ABSENT_KIND_POLL - (Date.now() % ABSENT_KIND_POLL)
      : this.backoff.next();
  }

  private report(message: string, level: Level, state?: CoverageState): void {
    if (message !== this.trouble?.message || level !== this.trouble.level) {
      const { namespace, name } = this.selection;
      log[level]({ kind: this.kind.id, namespace, name, state, cause: message }, "A kind cannot be followed");
    }
    this.trouble = { since: this.trouble?.since ?? Date.now(), message, level };
  }
}
