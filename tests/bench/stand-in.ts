// A stand-in for an API server that costs next to nothing: it replays objects as lists, and writes as watch events.
// It validates nothing. Whoever a binding names may do everything where that binding holds.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { apiVersionOf, groupOf, KNOWN_KINDS, pluralOf } from "@/lib/store/kinds";
import type { Manifest, Target } from "@/tests/support/kube-client";
import { THEN } from "@/tests/support/manifests";
import { ROLES } from "@/server/access/rbac/changes";

const WRITES_KEPT = 20_000;
const PATH = /^\/(?:api|apis\/([^/]+))\/([^/]+)(?:\/namespaces\/([^/]+)(?=\/))?(?:\/([^/]+)(?:\/([^/]+))?)?$/;
const EVERYTHING = [{ verbs: ["*"], apiGroups: ["*"], resources: ["*"] }];

interface Written {
  namespace?: string;
  name: string;
  version: number;
  text: string;
}

interface Collection {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  objects: Map<string, Written>;
  /** The latest watch events. One from before `since` is gone. */
  log: Written[];
  since: number;
  watchers: Set<(event: Written) => void>;
}

const placeOf = (target: Target) => ("metadata" in target ? target.metadata : target);
const keyOf = ({ namespace, name }: { namespace?: string; name?: string }) => `${namespace ?? ""}/${name}`;
const failure = (code: number) => ({ kind: "Status", apiVersion: "v1", status: "Failure", code });

function reply(response: ServerResponse, body: object | string, status = 200) {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

class StandIn {
  url = "";
  kubeconfig = "";
  private readonly collections = new Map<string, Collection>();
  private readonly listings = new Map<string, { items: Written[]; version: number }>();
  /** Where each user and group is bound. "" is everywhere. */
  private readonly bound = new Map<string, Set<string>>();
  private readonly folder = mkdtempSync(join(tmpdir(), "sluice-stand-in-"));
  private readonly server = createServer((request, response) => void this.handle(request, response));
  private version = 0;

  async start(objects: Iterable<Manifest>, name: string) {
    for (const kind of KNOWN_KINDS) this.collectionOf({ ...kind, apiVersion: apiVersionOf(kind) });
    for (const { kind, group } of ROLES)
      this.collectionOf({ apiVersion: `${group}/v1`, kind, namespaced: kind === "Role" });
    // Its uid is the cluster's identity.
    this.put({ apiVersion: "v1", kind: "Namespace", metadata: { name: "kube-system" } });
    for (const object of objects) this.put(object);
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    this.kubeconfig = join(this.folder, "kubeconfig");
    writeFileSync(this.kubeconfig, JSON.stringify(kubeconfigOf({ [name]: this })));
    return this;
  }

  async apply(...objects: (Manifest | Manifest[])[]) {
    for (const object of objects.flat()) this.put(object);
  }

  async patchStatus(target: Target, status: object) {
    const object = this.get(target);
    if (!object) throw new Error(`There is no ${target.kind} ${keyOf(placeOf(target))}.`);
    this.put({ ...object, status: { ...(object.status as object), ...status } });
  }

  async delete(target: Target) {
    const object = this.get(target);
    if (object) this.write("DELETED", object);
  }

  async stop() {
    this.server.closeAllConnections();
    await once(this.server.close(), "close");
    rmSync(this.folder, { recursive: true });
  }

  private get(target: Target): Manifest | undefined {
    const held = this.collectionOf(target).objects.get(keyOf(placeOf(target)));
    return held && JSON.parse(held.text);
  }

  private put(object: Manifest) {
    const { namespace, name } = object.metadata;
    const held = this.collectionOf({ ...object, namespaced: Boolean(namespace) }).objects.has(
      keyOf({ namespace, name }),
    );
    const uid = object.metadata.uid ?? (held ? this.get(object)?.metadata.uid : randomUUID());
    const metadata = { creationTimestamp: THEN, ...object.metadata, uid };
    this.write(held ? "MODIFIED" : "ADDED", { ...object, metadata });
    if (!object.kind.endsWith("RoleBinding")) return;
    for (const subject of (object.subjects ?? []) as { name: string }[])
      this.bound.set(subject.name, (this.bound.get(subject.name) ?? new Set<string>()).add(namespace ?? ""));
  }

  private write(type: "ADDED" | "MODIFIED" | "DELETED", object: Manifest) {
    const collection = this.collectionOf(object);
    const { namespace, name } = object.metadata;
    const version = ++this.version;
    const text = JSON.stringify({
      ...object,
      metadata: { ...object.metadata, resourceVersion: `${version}` },
    });
    if (type === "DELETED") collection.objects.delete(keyOf(object.metadata));
    else collection.objects.set(keyOf(object.metadata), { namespace, name, version, text });
    if (!this.url) return;
    const event = { namespace, name, version, text: `{"type":"${type}","object":${text}}\n` };
    if (collection.log.push(event) > 2 * WRITES_KEPT)
      collection.since = collection.log.splice(0, WRITES_KEPT).at(-1)!.version;
    for (const watcher of collection.watchers) watcher(event);
  }

  private collectionOf(type: { apiVersion: string; kind: string; plural?: string; namespaced?: boolean }) {
    const { apiVersion, kind } = type;
    const id = `${groupOf(apiVersion)} ${kind}`;
    if (!this.collections.has(id)) {
      const { plural = pluralOf(kind).toLowerCase(), namespaced = true } = type;
      const empty = { objects: new Map(), log: [], since: 0, watchers: new Set<never>() };
      this.collections.set(id, { apiVersion, kind, plural, namespaced, ...empty });
    }
    return this.collections.get(id)!;
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams: query } = new URL(request.url!, this.url);
    if (pathname === "/livez" || pathname === "/readyz") return reply(response, {});
    if (pathname === "/apis") return reply(response, { groups: this.groups() });
    const [, group, version, namespace, plural, name] = PATH.exec(pathname) ?? [];
    if (request.method === "POST" && plural?.endsWith("reviews"))
      return reply(response, { status: await this.review(request) });
    const apiVersion = group ? `${group}/${version}` : version;
    const served = [...this.collections.values()].filter((one) => one.apiVersion === apiVersion);
    if (request.method !== "GET") return reply(response, failure(405), 405);
    if (served.length > 0 && !plural) {
      const verbs = ["get", "list", "watch", "delete"];
      const resources = served.map(({ kind, plural: name, namespaced }) => ({
        kind,
        name,
        namespaced,
        verbs,
      }));
      return reply(response, { resources });
    }
    const collection = served.find((one) => one.plural === plural);
    const named = name && collection?.objects.get(keyOf({ namespace, name }));
    if (named) return reply(response, named.text);
    if (!collection || name) return reply(response, failure(404), 404);
    const only = /^metadata\.name=(.*)/.exec(query.get("fieldSelector") ?? "")?.[1];
    const isWanted = (one: Written) =>
      (!namespace || one.namespace === namespace) && (!only || one.name === only);
    if (query.has("watch")) this.watch(collection, isWanted, query, response);
    else this.list(collection, isWanted, query, response);
  }

  private groups() {
    const versions = new Set([...this.collections.values()].map(({ apiVersion }) => apiVersion));
    return [...new Set([...versions].map(groupOf))].filter(Boolean).map((name) => ({
      name,
      versions: [...versions]
        .filter((one) => groupOf(one) === name)
        .map((one) => ({ version: one.split("/")[1] })),
    }));
  }

  private async review(request: IncomingMessage) {
    const { spec = {} } = (await json(request)) as {
      spec?: {
        user?: string;
        groups?: string[];
        namespace?: string;
        resourceAttributes?: { namespace?: string };
      };
    };
    const { "impersonate-user": user = [], "impersonate-group": groups = [] } = request.headersDistinct;
    const names = spec.user ? [spec.user, ...(spec.groups ?? [])] : [...user, ...groups];
    const places = ["", spec.namespace ?? spec.resourceAttributes?.namespace ?? ""];
    const allowed =
      names.length === 0 || names.some((name) => places.some((place) => this.bound.get(name)?.has(place)));
    return {
      allowed,
      resourceRules: allowed ? EVERYTHING : [],
      userInfo: { username: names[0] ?? "sluice" },
    };
  }

  private list(
    { objects }: Collection,
    isWanted: (one: Written) => boolean,
    query: URLSearchParams,
    response: ServerResponse,
  ) {
    const [id = randomUUID(), from = "0"] = query.get("continue")?.split(":") ?? [];
    const listing = this.listings.get(id) ?? {
      items: [...objects.values()].filter(isWanted),
      version: this.version,
    };
    const end = Number(from) + (Number(query.get("limit")) || Infinity);
    const left = listing.items.length - end;
    if (left > 0) this.listings.set(id, listing);
    else this.listings.delete(id);
    const more = left > 0 && { continue: `${id}:${end}`, remainingItemCount: left };
    const metadata = JSON.stringify({ resourceVersion: `${listing.version}`, ...more });
    const items = listing.items.slice(Number(from), end).map(({ text }) => text);
    reply(response, `{"metadata":${metadata},"items":[${items.join()}]}`);
  }

  private watch(
    { log, since, watchers }: Collection,
    isWanted: (one: Written) => boolean,
    query: URLSearchParams,
    response: ServerResponse,
  ) {
    const from = Number(query.get("resourceVersion")) || this.version;
    if (from < since) return reply(response, `${JSON.stringify({ type: "ERROR", object: failure(410) })}\n`);
    response.writeHead(200, { "content-type": "application/json" }).flushHeaders();
    const send = (event: Written) => void (isWanted(event) && response.write(event.text));
    for (const event of log) if (event.version > from) send(event);
    watchers.add(send);
    const end = () => {
      clearTimeout(timer);
      watchers.delete(send);
      response.end();
    };
    const timer = setTimeout(end, Number(query.get("timeoutSeconds") ?? 3600) * 1000);
    response.once("close", end);
  }
}

/** A kubeconfig with a context of each name, the first of them current. */
export function kubeconfigOf(standIns: Record<string, { url: string }>) {
  const names = Object.keys(standIns);
  return {
    apiVersion: "v1",
    kind: "Config",
    "current-context": names[0],
    contexts: names.map((name) => ({ name, context: { cluster: name, user: "sluice" } })),
    clusters: names.map((name) => ({ name, cluster: { server: standIns[name]!.url } })),
    users: [{ name: "sluice", user: { token: "unchecked" } }],
  };
}

/** Serves these objects on a free loopback port. It has a `url` and a `kubeconfig`, and is written to like a `KubeClient`. */
export const startStandIn = (objects: Iterable<Manifest>, name = "stand-in") =>
  new StandIn().start(objects, name);
