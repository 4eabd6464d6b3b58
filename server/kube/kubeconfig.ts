// Chooses the cluster as kubectl does. The client library's own loader differs: it refuses names that repeat across
// files, lets the last file win, ignores `tokenFile` and `as-groups`, and falls back to a guessed address.
import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { type Cluster, KubeConfig, type User } from "@kubernetes/client-node";
import { load, YAMLException } from "js-yaml";
import { BadInput, messageOf } from "@/lib/base/errors";
import { type Fields, fieldsAt, isFields, listAt, textAt, textsAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import { IN_CLUSTER } from "./in-cluster";
import { isLoopbackUrl, proxyFor } from "./proxy";

export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
}

/** One cluster, and Sluice's own account on it. */
export interface Connection {
  name: string;
  /** The context's own, or the Pod's. */
  namespace?: string;
  cluster: Cluster;
  user: User;
  /** The kubeconfig's `as-groups`. */
  impersonatedGroups: readonly string[];
  /** Its `as-uid` and `as-user-extra`. */
  impersonatedUid?: string;
  impersonatedExtra?: Fields;
  /** The kubeconfig that defines the user. */
  file?: string;
  /** The cluster as the kubeconfig has it, with the fields that the library drops. */
  clusterEntry?: Fields;
}

/** Credentials that are ready to send, and until when they are good. */
export interface Login {
  user: User;
  expires: number;
}

export function entryNamed(config: unknown, type: "user" | "cluster", name: string): Fields | undefined {
  return fieldsAt(
    listAt(config, `${type}s`).find((entry) => textAt(entry, "name") === name),
    type,
  );
}

interface ConfigFile {
  file: string;
  parsed: KubeConfig;
  raw: unknown;
}

function readConfig(path: string): ConfigFile {
  try {
    const raw = load(readFileSync(path, "utf8"), { json: true }) ?? {};
    if (!isFields(raw)) throw new Error("it is not a kubeconfig");
    const parsed = new KubeConfig();
    parsed.loadFromString(JSON.stringify(raw), { onInvalidEntry: "filter" });
    const file = resolve(path);
    parsed.makePathsAbsolute(dirname(file));
    return { file, parsed, raw };
  } catch (error) {
    // The parser's own message quotes the file, which holds credentials.
    const cause =
      error instanceof YAMLException ? `line ${error.mark.line + 1}: ${error.reason}` : messageOf(error);
    throw new BadInput(`The kubeconfig ${path} cannot be read: ${cause}`);
  }
}

function configPaths(choice: ClusterChoice, env: NodeJS.ProcessEnv): string[] {
  if (choice.kubeconfig) return [choice.kubeconfig];
  const named = (env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  if (named.length === 0) return [join(env.HOME ?? homedir(), ".kube", "config")].filter(existsSync);
  if (!named.some(existsSync))
    throw new BadInput(`KUBECONFIG names ${listInWords(named)}, which cannot be found.`);
  return named.filter(existsSync);
}

/** The library's way to say that a token is in a file, and is to be read again from time to time. */
function tokenFrom(tokenFile: string): Partial<User> {
  return { token: undefined, authProvider: { name: "tokenFile", config: { tokenFile } } };
}

function accountIn({ file, parsed, raw }: ConfigFile, name: string): Omit<Connection, "name" | "cluster"> {
  const entry = entryNamed(raw, "user", name);
  const folder = dirname(file);
  const impersonated = {
    impersonatedGroups: textsAt(entry, "as-groups"),
    impersonatedUid: textAt(entry, "as-uid"),
    impersonatedExtra: fieldsAt(entry, "as-user-extra"),
  };
  // Ignoring them would act with more rights than were asked for.
  if (
    !textAt(entry, "as") &&
    Object.values(impersonated).some((given) => Object.keys(given ?? {}).length > 0)
  )
    throw new BadInput(`The user "${name}" has as-groups, as-uid or as-user-extra, but no "as".`);
  const tokenFile = textAt(entry, "tokenFile");
  const command = textAt(entry, "exec", "command");
  const exec = command && {
    ...fieldsAt(entry, "exec"),
    command: /[\\/]/.test(command) ? resolve(folder, command) : command,
  };
  const rotating = tokenFile && tokenFrom(resolve(folder, tokenFile));
  return {
    user: { ...parsed.getUser(name), name, ...(exec && { exec }), ...rotating },
    file,
    ...impersonated,
  };
}

function connectionIn(files: ConfigFile[], name: string): Connection {
  const contexts = files.flatMap(({ parsed }) => parsed.contexts);
  const context = contexts.find((candidate) => candidate.name === name);
  if (!context) {
    const known =
      listInWords(
        contexts.map((other) => other.name),
        8,
      ) || "none";
    throw new BadInput(`The kubeconfig has no context "${name}". It has ${known}.`);
  }
  const cluster = files
    .flatMap(({ parsed }) => parsed.clusters)
    .find((found) => found.name === context.cluster);
  if (!cluster)
    throw new BadInput(`The context "${name}" names the cluster "${context.cluster}", which has no server.`);
  if (!context.user) return { name, cluster, user: { name: "anonymous" }, impersonatedGroups: [] };
  const file = files.find(({ parsed }) => parsed.getUser(context.user));
  if (!file)
    throw new BadInput(`The context "${name}" names the user "${context.user}", who is not defined.`);
  const clusterEntry = files.map(({ raw }) => entryNamed(raw, "cluster", cluster.name)).find(Boolean);
  return { name, namespace: context.namespace, cluster, clusterEntry, ...accountIn(file, context.user) };
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

function inCluster(host: string, port = "443"): Connection {
  const name = IN_CLUSTER;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const namespaceFile = `${SERVICE_ACCOUNT}/namespace`;
  return {
    name,
    namespace: existsSync(namespaceFile) ? readFileSync(namespaceFile, "utf8").trim() : undefined,
    cluster: { name, server, caFile: `${SERVICE_ACCOUNT}/ca.crt`, skipTLSVerify: false },
    user: { name, ...tokenFrom(`${SERVICE_ACCOUNT}/token`) },
    impersonatedGroups: [],
  };
}

function withUsableServer(connection: Connection, env: NodeJS.ProcessEnv): Connection {
  const { server: given, skipTLSVerify } = connection.cluster;
  const server = given.includes("://") ? given : `https://${given}`;
  const url = URL.parse(server);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new BadInput(`The server of "${connection.name}" is not an http or https address.`);
  }
  const proxyUrl = connection.cluster.proxyUrl ?? proxyFor(url, env);
  const isPlain = url.protocol === "http:";
  if (isPlain && !isLoopbackUrl(url) && !skipTLSVerify) {
    throw new BadInput(
      `${url.origin} is not encrypted. Use https, or set insecure-skip-tls-verify to accept that.`,
    );
  }
  return {
    ...connection,
    cluster: { ...connection.cluster, server, proxyUrl, skipTLSVerify: skipTLSVerify || isPlain },
  };
}

/** The current one first. */
export function contextNames(choice: ClusterChoice, env = process.env): string[] {
  const files = configPaths(choice, env).map(readConfig);
  const names = files.flatMap(({ parsed }) => parsed.contexts.map(({ name }) => name));
  const current = files.map(({ parsed }) => parsed.currentContext).find(Boolean);
  return [...new Set([...names.filter((name) => name === current), ...names])];
}

/** Undefined when no cluster is configured at all. Nothing is contacted. */
export function findConnection(choice: ClusterChoice, env = process.env): Connection | undefined {
  const files = configPaths(choice, env).map(readConfig);
  const name = choice.context || files.map(({ parsed }) => parsed.currentContext).find(Boolean);
  if (name) return withUsableServer(connectionIn(files, name), env);
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!choice.kubeconfig && host) return withUsableServer(inCluster(host, port), env);
  const contexts = files.flatMap(({ parsed }) => parsed.contexts.map((context) => context.name));
  if (contexts.length > 0) {
    throw new BadInput(
      `The kubeconfig has no current context. Pass --context; it has ${listInWords(contexts, 8)}.`,
    );
  }
  if (choice.kubeconfig) throw new BadInput(`The kubeconfig ${choice.kubeconfig} has no context.`);
  return undefined;
}
