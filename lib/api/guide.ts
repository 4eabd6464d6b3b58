// What the API's description says beyond each operation's summary, parameters and reply. It is Markdown, and goes
// into the OpenAPI document, from which docs/api.md is generated.
import { MOST_VIEWS } from "@/lib/stream/protocol";
import type { OperationName } from "./registry";

export const INTRODUCTION = `The pages use the same HTTP API that your scripts can. Every route is under \`/api/v1/\`, after the base path if there is
one, and answers with only what the caller may list. \`GET /api/v1/openapi.json\` describes every parameter and reply, in
OpenAPI 3.1.

\`\`\`sh
curl localhost:3000/api/v1/findings                                              # --auth none
curl -H "Authorization: Bearer $TOKEN" http://sluice.sluice.svc/api/v1/findings  # --auth token, without the sidecar
\`\`\`

- A \`GET\` takes its parameters in the query. A \`POST\` takes them as JSON, with \`Content-Type: application/json\`.
- In JSON, an object is named as \`{ apiVersion?, kind, namespace?, name }\`.
- Long lists take \`offset\` and \`limit\`, and the reply says how many there are in all.
- An answer about a cluster has \`coverage\`: for each kind, whether it is \`synced\`, \`syncing\`, \`stale\`, \`forbidden\`,
  \`not-installed\` or \`not-included\`. Check it before you trust an empty list.
- Times are RFC 3339. Fields may be added.
- Only \`actions\` and \`actions/run\` write. \`/healthz\`, \`/readyz\` and \`/metrics\` are outside \`/api/v1/\`, and need no identity.`;

export const TAGS = {
  "For scripts":
    "These keep their names and fields. The command of the same purpose prints the same JSON with `-o json`, unpaged.",
  "For the pages": "These follow the screens, and may change with them.",
};

/** The guard takes these from the query of any request, also of a `POST`. */
export const COMMON_PARAMS = {
  at: "Answer as it was then, from the history: a time, or how long ago, such as `90m`. Give it to the stream itself, not to a view.",
  cluster:
    "Which cluster, when Sluice serves several. The default is the first. `clusters` and the routes under `fleet/` ask them all.",
};

export const ERRORS = {
  400: "`bad-input`",
  401: "`unauthenticated`",
  403: "`forbidden`, `cross-site`, `host-not-allowed`; for an action also `read-only`, `snapshot`, `rewound`, `admission-denied`",
  404: "`not-found`; `snapshot`, for logs; `not-recorded` and `history-off`, for `at=`",
  405: "`method-not-allowed`",
  409: "`suspended`",
  413: "`too-large`",
  415: "`not-json`",
  429: "`rate-limited`, `too-many-streams`, with `Retry-After`",
  500: "`internal`: a bug, with the details in the log",
  502: "`api-server`: it failed, or cannot be reached; `unreachable` and `unexpected-reply`, of a member; `no-cluster`",
  503: "`access-unknown`: the API server cannot say what the caller may see; `history-unavailable`; `not-ready`; `stopping`",
  508: "`hub-of-hubs`: a member passes on no request to members of its own",
};

const KUBERNETES = `The API server answers with the caller's own rights, for any kind that can be listed, also one that Sluice does not watch.

\`\`\`sh
curl localhost:3000/api/v1/k8s/apis/apps/v1/namespaces/shop-orders/deployments
curl 'localhost:3000/api/v1/k8s/api/v1/pods?labelSelector=app%3Dorders&limit=50'
\`\`\`

The reply is the Kubernetes object or list, with \`coverage\` added. It is redacted as the YAML on an object's page is:
a ConfigMap's values, Helm values, and the values of variables and arguments become \`[redacted]\`. Do not apply it to a
cluster.

| Request | Reply |
|---|---|
| A Secret, a subresource such as \`log\` or \`status\`, or a \`watch/\` or \`proxy/\` path | 403, whatever the caller's rights |
| \`watch=true\`, or a path that names no kind, such as \`version\` | 400 |
| Any method but \`GET\` | 405 |

A snapshot and the demo have no API server. They answer from the trimmed objects that Sluice holds, and only for its
built-in kinds, not those that a Katalog names. They take no \`fieldSelector\`. A kind that the snapshot does not include
gives 404, never an empty list.`;

const STREAM = `It takes up to ${MOST_VIEWS} views, and answers with server-sent events. \`session\`, \`snapshot\`, \`k8s\` and \`object/logs\` cannot be followed.

\`\`\`sh
curl -NG localhost:3000/api/v1/stream --data-urlencode 'view=findings?severity=critical'
\`\`\`

| Event | Data | Meaning |
|---|---|---|
| \`reply\` | \`view\`, \`reply\` | The whole answer: at the start, after a change of rights, and after a slow reader has missed changes |
| \`patch\` | \`view\`, \`patch\` | What changed since the last event for that view |
| \`failure\` | \`view\`, \`error\` | That view has no answer at present. Without \`view\`, why the stream ends |

A patch has one of three forms. \`applyPatch\` in \`lib/stream/patch.ts\` applies it.

| Form | Result |
|---|---|
| \`{ set }\` | That value |
| \`{ fields: [[name, patch]], drop? }\` | The old object, with these fields patched and those dropped |
| \`{ items }\` | A list, from pieces: \`{ from, count }\` copies old items, \`{ from, patch }\` changes one, \`{ set }\` adds one |

A change that may begin or end trouble is sent at once. Routine ones are gathered, on a busy server for about a second:
Normal Events, any Event about a Pod, Pods that start and stop without a fault, Lease renewals, and a Flux object's moves
between Ready and in progress. A \`GET\` lacks at most the routine changes of the last 250 ms. The clock by which waits are judged moves in steps of 5 s.

\`impact\`, \`layers/inventory\`, \`object/read\` and \`object/yaml\` read from the API server as the caller, on the stream as
for a \`GET\`. The stream asks again within about a second when a watched object changes the answer, and otherwise every
30 s. It adds \`readAt\` to their replies. \`incidents\`, \`incident\` and \`changes\` are read from the history every 5 s.

A stream has no state to resume. Reconnect, to any replica, and it begins with whole answers again.`;

export interface Guide {
  title: string;
  /** The command that prints the same JSON. */
  command?: string;
  details?: string;
}

/** The operations that scripts may rely on, in the manual's order. The others serve the pages. */
export const FOR_SCRIPTS: { [Name in OperationName]?: Guide } = {
  findings: {
    title: "Findings",
    command: "triage",
    details:
      "Each has `code`, `severity`, `subject`, `summary`, `confidence`, `evidence`, `changes`, `blocked` and `fix`.",
  },
  clusters: {
    title: "Clusters",
    command: "clusters",
    details:
      "Each has `name` and `state`. One with a `problem` is not known to be healthy, whatever its counts.",
  },
  "fleet/findings": {
    title: "Findings of a fleet",
    command: "triage",
    details:
      "Each is a finding with `clusters`, and `occurrences`: each cluster's own finding. The command prints this when it is given several clusters.",
  },
  "fleet/versions": { title: "What runs where", command: "versions" },
  "fleet/commit": { title: "Where a commit is, in a fleet" },
  incidents: {
    title: "Incidents",
    command: "incidents",
    details:
      "Each has `id`, `code`, `severity`, `subject`, `summary`, `blocked`, `changes`, `openedAt` and `resolvedAt`. `commits` and `actions` hold the latest 1,000.",
  },
  changes: {
    title: "Changes",
    details:
      "Each has `at`, `ref` and `what`, and may have `from`, `to` and `link`. Within `gaps`, only the changes that present findings name are known.",
  },
  layers: {
    title: "The Flux graph",
    command: "layers",
    details: "`nodes` have `ref`, `state`, `wave` and `prune`. `edges` have `from`, `to` and `type`.",
  },
  impact: {
    title: "What a deletion destroys",
    command: "impact",
    details: "`deleted`, `kept` and `unknown` are each a list of `ref` and `reason`.",
  },
  preview: {
    title: "What a merge would do",
    command: "preview",
    details:
      "The reply has `added`, `moved` and `findings`, and `deleted`, `kept` and `unknown` as for `impact`.",
  },
  webhooks: {
    title: "Webhooks",
    command: "webhooks",
    details: "Each has `name`, `set`, `state` and `tenants`.",
  },
  decisions: {
    title: "Operators' decisions",
    command: "decisions",
    details: "Each has `event`, `declaration`, `key`, `route`, `outcome` and `outcomes`.",
  },
  admit: { title: "Admission", command: "admit" },
  snapshot: { title: "A snapshot", command: "snapshot" },
  k8s: { title: "Reading Kubernetes objects", details: KUBERNETES },
  stream: { title: "The stream", details: STREAM },
  actions: { title: "One action" },
  "actions/plan": { title: "Planning an action" },
  "actions/run": {
    title: "Running a plan",
    details: "It answers with server-sent events: `step` for each change, then `end`.",
  },
};
