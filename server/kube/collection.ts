// The two requests of the list-and-watch protocol. What to do when they fail is the reflector's business.
import { type Fields, isFields, isList, numberAt, textAt, tryParseJson, valueAt } from "@/lib/base/fields";
import { MINUTE, SECOND } from "@/lib/base/time";
import { apiVersionOf, KINDS } from "@/lib/store/kinds";
import { ApiError, type ApiRequest } from "./api";
import type { ApiClient, Patience } from "./client";
import { refusal } from "./failures";
import type { Identity } from "./identity";
import { collectionPath, type Resource } from "./paths";

export interface Selection {
  namespace?: string;
  name?: string;
  metadataOnly?: boolean;
}

type Query = Record<string, string>;

export interface Page {
  items: Fields[];
  resourceVersion: string;
  /** The server's estimate, when it gives one. */
  remaining?: number;
  next?: Query;
}

export type WatchEvent =
  | { type: "put" | "remove"; resourceVersion?: string; item: Fields }
  | { type: "bookmark"; resourceVersion?: string };

const PAGE_SIZE = 500;
const SAMPLE_SIZE = 100;
const LARGE_COLLECTION = 500;
// A definition carries its whole schema, at times a megabyte.
const DEFINITIONS_PAGE_SIZE = 50;
// Rights and credentials are checked only when a watch starts, so it should not last long.
const SHORTEST_WATCH_SECONDS = 60;

/** The API server no longer has the history that a watch or a page needs. Only a new list helps. */
export const EXPIRED = 410;

export class Collection {
  constructor(
    private readonly client: ApiClient,
    private readonly as: Identity,
    readonly resource: Resource,
    private readonly selection: Selection = {},
    private readonly patience?: Patience,
  ) {}

  /** A limit of 0 asks for everything at once. */
  async *pages(signal?: AbortSignal, limit = this.pageSize(), from: Query = {}): AsyncGenerator<Page> {
    for (let query: Query | undefined = from; query;) {
      const page = await this.page(query, limit, signal);
      query = page.next;
      yield page;
    }
  }

  /**
   * As `pages`, but a large collection comes from the API server's cache, as a controller's first list does. That may be
   * a moment behind, so a watch must follow. Read from etcd, custom objects cost the server three times as much.
   */
  async *quickPages(signal: AbortSignal): AsyncGenerator<Page> {
    const sample = await this.page({}, Math.min(SAMPLE_SIZE, this.pageSize()), signal);
    if ((sample.remaining ?? 0) < LARGE_COLLECTION) {
      yield sample;
      if (sample.next) yield* this.pages(signal, undefined, sample.next);
      return;
    }
    // Not the list's own version, which is etcd's: the cache of a quiet kind may never reach that.
    const versions = sample.items.map((item) => Number(textAt(item, "metadata", "resourceVersion")) || 1);
    const resourceVersion = String(Math.max(1, ...versions));
    yield* this.pages(signal, undefined, { resourceVersion, resourceVersionMatch: "NotOlderThan" });
  }

  private async page(from: Query, limit: number, signal?: AbortSignal): Promise<Page> {
    const query = { ...(limit > 0 && { limit: String(limit) }), ...from };
    const request = this.request("PartialObjectMetadataList", query);
    const page = await this.client.json({ ...request, signal, deadline: MINUTE, patience: this.patience });
    const items = valueAt(page, "items");
    if (!isList(items) && items !== null) throw new ApiError(502, "The API server's reply is not a list.");
    const token = textAt(page, "metadata", "continue");
    return {
      items: (items ?? []).map((item) => this.typed(item)),
      resourceVersion: textAt(page, "metadata", "resourceVersion") ?? "",
      remaining: numberAt(page, "metadata", "remainingItemCount"),
      next: token ? { continue: token } : undefined,
    };
  }

  /** Resolves once the server has accepted the watch. The events end when the server ends it. */
  async watch(resourceVersion: string, signal: AbortSignal): Promise<AsyncIterable<WatchEvent>> {
    const seconds = Math.round(SHORTEST_WATCH_SECONDS * (1 + Math.random()));
    const query = {
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion,
      timeoutSeconds: String(seconds),
    };
    const { body } = await this.client.open({
      ...this.request("PartialObjectMetadata", query),
      signal,
      deadline: (seconds + 5) * SECOND,
      firstByteDeadline: 15 * SECOND,
    });
    return this.eventsIn(body);
  }

  private async *eventsIn(body: AsyncIterable<string>): AsyncGenerator<WatchEvent> {
    let unfinished = "";
    for await (const chunk of body) {
      const lines = chunk.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.trim()) yield this.readEvent(line);
    }
  }

  private readEvent(line: string): WatchEvent {
    const event = tryParseJson(line);
    const object = valueAt(event, "object");
    const resourceVersion = textAt(object, "metadata", "resourceVersion");
    switch (textAt(event, "type")) {
      case "ADDED":
      case "MODIFIED":
        return { type: "put", resourceVersion, item: this.typed(object) };
      case "DELETED":
        return { type: "remove", resourceVersion, item: this.typed(object) };
      case "BOOKMARK":
        return { type: "bookmark", resourceVersion };
      case "ERROR":
        throw refusal(numberAt(object, "code") ?? 500, JSON.stringify(object ?? {}));
      default:
        throw new ApiError(EXPIRED, "The watch sent something unreadable, so a change may have been missed.");
    }
  }

  /** Items of built-in lists do not say their kind, and metadata says another. */
  private typed(item: unknown): Fields {
    const fields = isFields(item) ? item : {};
    const type = { apiVersion: apiVersionOf(this.resource), kind: this.resource.kind };
    return this.selection.metadataOnly ? { ...type, metadata: fields.metadata } : Object.assign(fields, type);
  }

  private pageSize(): number {
    return this.resource.id === KINDS.CustomResourceDefinition.id ? DEFINITIONS_PAGE_SIZE : PAGE_SIZE;
  }

  private request(metadataKind: string, query: Query): ApiRequest {
    const { namespace, name, metadataOnly } = this.selection;
    return {
      as: this.as,
      path: collectionPath(this.resource, namespace),
      query: name ? { ...query, fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}` } : query,
      accept: metadataOnly ? `application/json;as=${metadataKind};g=meta.k8s.io;v=v1` : undefined,
    };
  }
}
