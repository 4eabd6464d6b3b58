// The tests' own way to the API server. It shares no code with Sluice's client, so that it can check that one.
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseManifests } from "./crds";

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; resourceVersion?: string; [field: string]: unknown };
  [field: string]: unknown;
}

type Type = { apiVersion: string; kind: string };
/** A manifest, or a reference with its `apiVersion`. */
export type Target = Manifest | (Type & { namespace?: string; name: string });
type Resource = { name: string; kind: string; namespaced: boolean };

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const SET_BY_SERVER = ["uid", "resourceVersion", "creationTimestamp", "deletionTimestamp", "managedFields"];
const prefixOf = (apiVersion: string) => (apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`);
const placeOf = (target: Target) => ("metadata" in target ? target.metadata : target);
const isCrd = ({ kind }: Manifest) => kind === "CustomResourceDefinition";

export function typeDefinedBy(crd: Manifest): Type {
  const spec = crd.spec as { group: string; names: { kind: string }; versions: Record<string, unknown>[] };
  const version = spec.versions.find(({ served }) => served)!.name;
  return { apiVersion: `${spec.group}/${version}`, kind: spec.names.kind };
}

function unless(status: number) {
  return (error: unknown) => {
    if (error instanceof Refusal && error.status === status) return undefined;
    throw error;
  };
}

export class KubeClient {
  protected readonly agent: Agent;
  private readonly resources = new Map<string, Resource[]>();
  private readonly namespaces = new Set<string>();

  constructor(
    readonly url: string,
    readonly ca: string,
    readonly token: string,
  ) {
    this.agent = new Agent({ keepAlive: true, ca });
  }

  /** The reply as it arrives, for watches. */
  open(method: string, path: string, body?: unknown) {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${this.token}`, "content-type": type };
    return new Promise<IncomingMessage>((resolve, reject) =>
      request(this.url + path, { method, headers, agent: this.agent }, resolve)
        .on("error", reject)
        .end(body === undefined ? undefined : JSON.stringify(body)),
    );
  }

  async request<Reply = Manifest>(method: string, path: string, body?: unknown): Promise<Reply> {
    const response = await this.open(method, path, body);
    const reply = await text(response);
    if (response.statusCode === 429) return sleep(300).then(() => this.request(method, path, body));
    if (response.statusCode! >= 300) throw new Refusal(response.statusCode!, `${method} ${path}: ${reply}`);
    return response.headers["content-type"]?.includes("json") ? JSON.parse(reply) : (reply as Reply);
  }

  /** A kind that was defined a moment ago is not served at once, so this waits for it. */
  private async resourceOf({ apiVersion, kind }: Type) {
    for (let attempt = 0; attempt < 200; attempt++) {
      const all = this.resources.get(apiVersion) ?? [];
      const found = all.find((resource) => resource.kind === kind && !resource.name.includes("/"));
      if (found) return { ...found, hasStatus: all.some(({ name }) => name === `${found.name}/status`) };
      if (attempt > 0) await sleep(100);
      const served = await this.request<{ resources: Resource[] }>("GET", prefixOf(apiVersion)).catch(
        unless(404),
      );
      this.resources.set(apiVersion, served?.resources ?? []);
    }
    throw new Error(`The API server does not serve ${kind} in ${apiVersion}. Apply its definition first.`);
  }

  async collectionPath(type: Type, namespace?: string) {
    const { name, namespaced } = await this.resourceOf(type);
    return `${prefixOf(type.apiVersion)}${namespaced && namespace ? `/namespaces/${namespace}` : ""}/${name}`;
  }

  private async pathOf(target: Target) {
    const { namespace = "default", name } = placeOf(target);
    return `${await this.collectionPath(target, namespace)}/${name}`;
  }

  /**
   * Creates or replaces objects, in order and with their status. Definitions come first, and missing namespaces
   * are created. Takes manifests, lists of them and YAML.
   */
  async apply(...given: (Manifest | Manifest[] | string)[]) {
    const objects = given.flatMap((item) => (typeof item === "string" ? parseManifests(item) : item));
    const applied = await Promise.all(objects.filter(isCrd).map((crd) => this.define(crd)));
    for (const object of objects) if (!isCrd(object)) applied.push(await this.write(object));
    return applied;
  }

  private async define(crd: Manifest) {
    const written = await this.write({ ...crd, status: undefined });
    this.resources.delete(typeDefinedBy(crd).apiVersion);
    await this.resourceOf(typeDefinedBy(crd));
    return written;
  }

  private async write(object: Manifest) {
    const { namespaced, hasStatus } = await this.resourceOf(object);
    const { namespace = "default" } = object.metadata;
    if (namespaced && !this.namespaces.has(namespace)) {
      await this.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } }).catch(unless(409));
      this.namespaces.add(namespace);
    }
    const metadata = Object.fromEntries(
      Object.entries(object.metadata).filter(([field]) => !SET_BY_SERVER.includes(field)),
    );
    const path = await this.pathOf(object);
    const collection = await this.collectionPath(object, namespace);
    let written = await this.request("POST", collection, { ...object, metadata }).catch(unless(409));
    if (!written) {
      const { resourceVersion } = (await this.request("GET", path)).metadata;
      written = await this.request("PUT", path, { ...object, metadata: { ...metadata, resourceVersion } });
    }
    if (!hasStatus || object.status === undefined) return written;
    return this.request("PUT", `${path}/status`, { ...written, status: object.status });
  }

  async get(target: Target) {
    return this.request("GET", await this.pathOf(target)).catch(unless(404));
  }

  async list(type: Type, namespace?: string) {
    const { items } = await this.request<{ items: Manifest[] }>(
      "GET",
      await this.collectionPath(type, namespace),
    );
    return items.map((item) => ({ ...item, apiVersion: type.apiVersion, kind: type.kind }));
  }

  /** A JSON merge patch. */
  async patch(target: Target, patch: object) {
    return this.request("PATCH", await this.pathOf(target), patch);
  }

  async patchStatus(target: Target, status: object) {
    return this.request("PATCH", `${await this.pathOf(target)}/status`, { status });
  }

  /** No garbage collector runs, so nothing else goes with it; a namespace stays `Terminating`. */
  async delete(target: Target) {
    await this.request("DELETE", `${await this.pathOf(target)}?gracePeriodSeconds=0`).catch(unless(404));
  }

  /** Gives a user these RBAC rules, in one namespace or in all. Returns the way to take them back. */
  async grant(
    user: string,
    rules: { apiGroups: string[]; resources: string[]; verbs: string[] }[],
    namespace?: string,
  ) {
    const apiVersion = "rbac.authorization.k8s.io/v1";
    const kind = namespace ? "Role" : "ClusterRole";
    const metadata = { name: `grant-${crypto.randomUUID()}`, namespace };
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind, name: metadata.name };
    const binding = {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef,
      subjects: [{ kind: "User", name: user }],
    };
    await this.apply({ apiVersion, kind, metadata, rules }, binding);
    return () => this.delete(binding);
  }
}
