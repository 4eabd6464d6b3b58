import { running } from "@/tests/unit/layers/builders";
import {
  ago,
  alarmsIn,
  behind,
  checking,
  commandsOf,
  condition,
  conditions,
  crashing,
  deployment,
  down,
  expectCalm,
  expectRoot,
  failed,
  git,
  headline,
  inventory,
  labels,
  layer,
  metadata,
  namespace,
  object,
  type Patch,
  pod,
  reads,
  rejected,
  release,
  spec,
  spent,
  suspended,
  waitingFor,
} from "./world";
import { expect, test } from "vitest";

const denied = (account: string) =>
  rejected(
    `ConfigMap/shop/settings dry-run failed (Forbidden): configmaps "settings" is forbidden: User "system:serviceaccount:${account}" cannot patch resource "configmaps" in API group "" in the namespace "shop"`,
  );
const unknown = (kind: string, version: string, minutes = 30) =>
  rejected(`${kind}/shop/x dry-run failed: no matches for kind "${kind}" in version "${version}"`, minutes);
const NO_NAMESPACE = rejected('Deployment/shop/api not found: namespaces "shop" not found\n');
const definition = (...patches: Patch[]) =>
  object(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "policies.example.com",
    spec({ group: "example.com", names: { kind: "Policy" }, versions: [{ name: "v2", served: true }] }),
    conditions(condition("Established", "True")),
    ...patches,
  );

test.each([
  [
    "build-failed",
    "BuildFailed",
    "kustomize build failed: accumulating resources: MalformedYAMLError: yaml: line 4: did not find expected key in File: a.yaml",
    /line 4/,
  ],
  [
    "build-failed",
    "BuildFailed",
    "kustomize build failed: accumulating resources from 'decryption/data key.yaml': open /tmp/kustomization-12345/x: no such file or directory",
    /no such file/,
  ],
  [
    "path-not-found",
    "ArtifactFailed",
    "kustomization path not found: stat /tmp/kustomization-12345/here: no such file or directory",
    /\.\/here/,
  ],
  [
    "substitution-failed",
    "BuildFailed",
    `post build failed for 'api': envsubst error: variable not set (strict mode): "ZONE"`,
    /\$\$\{ZONE\}/,
  ],
  [
    "substitution-failed",
    "BuildFailed",
    `post build failed for 'api': substitute from 'Secret/vars' error: secrets "vars" not found`,
    /Secret ops\/vars does not exist/,
  ],
  [
    "decryption-failed",
    "BuildFailed",
    "decryption failed for '/v1, Kind=Secret/db': cannot get sops data key: no identity matched any of the recipients",
    /decrypt/,
  ],
  [
    "decryption-failed",
    "BuildFailed",
    `cannot get sops decryption Secret 'ops/sops-age': secrets "sops-age" not found`,
    /Secret ops\/sops-age/,
  ],
  ["decryption-failed", "BuildFailed", `secrets "sops-age" not found`, /Secret ops\/sops-age/],
  [
    "decryption-failed",
    "ReconciliationFailed",
    "Secret/shop/db is SOPS encrypted, configuring decryption is required for this secret to be reconciled",
    /spec\.decryption/,
  ],
  [
    "immutable-field",
    "ReconciliationFailed",
    `Deployment/shop/api dry-run failed, reason: Invalid, error: Deployment.apps "api" is invalid: spec.selector: Invalid value: {}: field is immutable`,
    /kubectl -n shop delete deployment api/,
  ],
  [
    "immutable-field",
    "ReconciliationFailed",
    `StatefulSet/shop/db dry-run failed (Invalid): StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden`,
    /--cascade=orphan/,
  ],
  [
    "namespace-missing",
    "ReconciliationFailed",
    `Service/shop/api not found: namespaces "shop" not found`,
    /Namespace shop/,
  ],
  [
    "namespace-not-set",
    "ReconciliationFailed",
    "Service/api namespace not specified: the server could not find the requested resource",
    /targetNamespace/,
  ],
  [
    "crd-missing",
    "ReconciliationFailed",
    `Policy/x dry-run failed: failed to get restmapping: no matches for kind "Policy" in group "example.com"`,
    /CRD/,
  ],
  [
    "crd-missing",
    "ReconciliationFailed",
    "Policy/x dry-run failed: failed to get API group resources: unable to retrieve the complete list of server APIs: example.com/v1: the server could not find the requested resource",
    /kind Policy/,
  ],
  [
    "api-version-not-served",
    "ReconciliationFailed",
    `CronJob/shop/x dry-run failed: no matches for kind "CronJob" in version "batch/v1beta1"`,
    /batch\/v1beta1/,
  ],
  [
    "manifest-invalid",
    "ReconciliationFailed",
    "Deployment/shop/api dry-run failed: failed to create typed patch object (shop/api; apps/v1, Kind=Deployment): .spec.replicaz: field not declared in schema",
    /replicaz/,
  ],
  [
    "quota-exceeded",
    "ReconciliationFailed",
    `Service/shop/x dry-run failed (Forbidden): services "x" is forbidden: exceeded quota: objects, requested: services=1`,
    /resourcequota objects/,
  ],
  [
    "identity-forbidden",
    "ReconciliationFailed",
    `Role/shop/x dry-run failed (Forbidden): roles "x" is forbidden: user "system:serviceaccount:ops:team" (groups=["a"]) is attempting to grant RBAC permissions not currently held`,
    /ops\/team/,
  ],
  ["prune-failed", "PruneFailed", "delete failed, errors: Service/shop/x delete failed: no", /cannot delete/],
  [
    "expression-invalid",
    "InvalidCELExpression",
    "Reconciliation failed terminally due to configuration error: failed to parse",
    /readyExpr/,
  ],
  [
    "cluster-unreachable",
    "ReconciliationFailed",
    `unable to read KubeConfig secret 'ops/edge' error: secrets "edge" not found`,
    /kubeconfig/,
  ],
  [
    "api-unavailable",
    "ReconciliationFailed",
    "Service/shop/x apply failed: etcdserver: request timed out",
    /API server/,
  ],
  [
    "health-check-failed",
    "HealthCheckFailed",
    "health check failed after 5m: timeout waiting for: [Certificate/shop/tls status: 'InProgress']",
    /Certificate shop\/tls/,
  ],
  [
    "health-check-target-missing",
    "HealthCheckFailed",
    "health check failed after 5m: timeout waiting for: [Deployment/shop/apj status: 'NotFound']",
    /apj/,
  ],
  ["reconcile-failed", "SomethingNew", "words that no rule has seen", /words that no rule has seen/],
])("%s from %s: %s", (code, reason, message, says) => {
  const failing = layer(
    "ops/base",
    spec({ decryption: { secretRef: { name: "sops-age" } } }),
    failed(reason, message),
  );
  expectRoot([git(), failing, layer("ops/top", waitingFor("ops/base"))], `${code} Kustomization/ops/base`, {
    says,
    blocks: ["Kustomization/ops/top"],
  });
});

test("never offers to delete a claim to get round an immutable field", () => {
  const shrunk = rejected(
    `PersistentVolumeClaim/shop/data dry-run failed (Invalid): PersistentVolumeClaim "data" is invalid: spec: Forbidden: spec is immutable after creation`,
  );
  const root = expectRoot([git(), layer("ops/a", shrunk)], "immutable-field Kustomization/ops/a");
  expect(commandsOf(root).join()).not.toMatch(/delete/);
});

test("a CRD that exists now: the retry is asleep", () => {
  const root = expectRoot(
    [git(), definition(), layer("ops/a", spec({ interval: "1h" }), unknown("Policy", "example.com/v2"))],
    "retry-asleep Kustomization/ops/a",
  );
  expect(commandsOf(root)).toEqual(["flux -n ops reconcile kustomization a"]);
});

test("a CRD that came a moment ago, with a retry due, raises nothing", () => {
  expectCalm([
    git(),
    definition(metadata({ creationTimestamp: ago(0.5) })),
    layer("ops/a", spec({ retryInterval: "1m" }), unknown("Policy", "example.com/v2", 0.7)),
  ]);
});

test("a CRD that serves another version", () => {
  expectRoot(
    [git(), definition(), layer("ops/a", unknown("Policy", "example.com/v1"))],
    "api-version-not-served Kustomization/ops/a",
    { says: /serves v2/ },
  );
});

test("several layers that miss one CRD are one finding", () => {
  const objects = ["a", "b"].map((name) => layer(`ops/${name}`, unknown("Policy", "example.com/v1")));
  expectRoot([git(), ...objects], "crd-missing CustomResourceDefinition/policies.example.com", {
    blocks: ["Kustomization/ops/a", "Kustomization/ops/b"],
  });
});

test("a missing CRD leads to a release that fails on it, and not to one that fails on another", () => {
  const victim = layer("ops/a", unknown("Policy", "example.com/v1"));
  const failsOn = (name: string) =>
    release(
      "ops/operator",
      spent(
        `failed to install CRD crds/x.yaml: customresourcedefinitions.apiextensions.k8s.io "${name}" is forbidden: User "system:serviceaccount:ops:helm" cannot create resource "customresourcedefinitions"`,
      ),
    );
  expectRoot(
    [git(), victim, failsOn("policies.example.com")],
    "identity-forbidden HelmRelease/ops/operator",
    { blocks: ["Kustomization/ops/a"] },
  );
  expect(alarmsIn([git(), victim, failsOn("policies.other.example.com")])).toHaveLength(2);
});

test("a missing CRD is no alarm while a cold start is under way", () => {
  expectCalm([git(), layer("ops/crds", checking(2)), layer("ops/a", unknown("Policy", "example.com/v1", 2))]);
});

test.each([
  [
    "fails on it",
    [rejected(`Namespace/shop dry-run failed (Invalid): Namespace "shop" is invalid: metadata.labels: no`)],
    "manifest-invalid",
  ],
  ["lists it and is suspended", [suspended, behind, inventory("_shop__Namespace")], "suspended"],
  [
    "keeps the others and cannot build",
    [failed("BuildFailed", "kustomize build failed: x"), behind, inventory("_a__Namespace", "_b__Namespace")],
    "build-failed",
  ],
])("a missing Namespace leads to the layer that %s", (_, patches, code) => {
  expectRoot(
    [git(), layer("ops/namespaces", ...patches), layer("ops/shop", NO_NAMESPACE)],
    `${code} Kustomization/ops/namespaces`,
    { blocks: ["Kustomization/ops/shop"] },
  );
});

test("a missing Namespace is not blamed on an unrelated failure", () => {
  const other = layer(
    "ops/other",
    failed("BuildFailed", "kustomize build failed: x"),
    behind,
    inventory("_other__Namespace"),
  );
  expect(alarmsIn([git(), other, layer("ops/shop", NO_NAMESPACE)])).toHaveLength(2);
});

test("missing values lead to the layer that cannot decrypt them", () => {
  const objects = [
    git(),
    layer(
      "ops/secrets",
      failed("BuildFailed", "decryption failed for 'api-values': cannot get sops data key"),
    ),
    release(
      "shop/api",
      failed(
        "ValuesError",
        `could not resolve Secret chart values reference 'shop/api-values' with key 'values.yaml': secrets "api-values" not found`,
      ),
    ),
  ];
  expectRoot(objects, "decryption-failed Kustomization/ops/secrets", { blocks: ["HelmRelease/shop/api"] });
});

const account = (id: string, ...patches: Patch[]) => object("v1", "ServiceAccount", id, ...patches);
const team = layer("shop/app", spec({ serviceAccountName: "deployer" }), denied("shop:deployer"));
const binding = (id: string, ...patches: Patch[]) =>
  object(
    "rbac.authorization.k8s.io/v1",
    "RoleBinding",
    id,
    {
      roleRef: { kind: "ClusterRole", name: "view" },
      subjects: [{ kind: "ServiceAccount", name: "deployer" }],
    },
    ...patches,
  );

test("the impersonated account is missing, unless a binding makes it unnecessary", () => {
  expectRoot([git(), team, account("shop/default")], "identity-missing Kustomization/shop/app");
  const root = expectRoot(
    [git(), team, account("shop/default"), binding("shop/deployer")],
    "identity-forbidden Kustomization/shop/app",
  );
  expect(root.evidence.at(-1)?.text).toMatch(/ClusterRole view/);
});

const generated = labels({ "generate.kyverno.io/policy-name": "identity" });

test.each([
  ["account", [account("wiki/deployer", generated)]],
  ["binding", [account("shop/deployer"), binding("wiki/deployer", generated)]],
])("a generated %s whose Namespace lacks the label", (_, peers) => {
  const namespaces = [
    namespace("wiki", labels({ tier: "app", gitops: "on" })),
    namespace("shop", labels({ tier: "app" })),
  ];
  expectRoot([git(), team, ...peers, ...namespaces], "namespace-label-missing Kustomization/shop/app", {
    says: /label gitops=on to Namespace shop/,
  });
});

test("with the label in place, it is the generator that has not acted", () => {
  const objects = [
    git(),
    team,
    account("wiki/deployer", generated),
    ...["wiki", "shop"].map((name) => namespace(name, labels({ gitops: "on" }))),
  ];
  expectRoot(objects, "never-generated Kustomization/shop/app");
  const generator = [
    deployment("policy/kyverno-background-controller", down()),
    pod("policy/kyverno-background-controller", crashing()),
  ];
  expectRoot([...objects, ...generator], "crash-loop Deployment/policy/kyverno-background-controller", {
    blocks: ["Kustomization/shop/app"],
  });
});

test("a webhook that cannot be traced still gives a root", () => {
  const refused = layer(
    "ops/a",
    rejected("Service/shop/x dry-run failed: failed calling webhook, and that is all"),
  );
  expectRoot([git(), refused], "admission-failed Kustomization/ops/a");
});

test("several incidents at once stay apart, the most harmful first", () => {
  const objects = [
    git(),
    layer("ops/lone", NO_NAMESPACE),
    ...[layer("ops/base", unknown("Policy", "example.com/v1")), layer("ops/top", waitingFor("ops/base"))],
    ...[
      git("wiki/docs", spec({ url: "https://git.example.com/docs" }), suspended),
      ...["a", "b"].map((name) => layer(`wiki/${name}`, reads("wiki/docs"))),
    ],
  ];
  expect(alarmsIn(objects).map(headline)).toEqual([
    "suspended GitRepository/wiki/docs",
    "crd-missing Kustomization/ops/base",
    "namespace-missing Kustomization/ops/lone",
  ]);
});

test("a right at the cluster scope needs a ClusterRoleBinding", () => {
  const message = `ClusterRole/x dry-run failed (Forbidden): User "system:serviceaccount:ops:team" cannot patch resource "clusterroles" in API group "rbac.authorization.k8s.io" at the cluster scope`;
  expectRoot([git(), layer("ops/a", rejected(message))], "identity-forbidden Kustomization/ops/a", {
    says: /ClusterRoleBinding/,
  });
});

test("a generated binding that is gone while its siblings remain was deleted", () => {
  expectRoot(
    [git(), team, account("shop/deployer", generated), binding("wiki/deployer", generated)],
    "never-generated Kustomization/shop/app",
    { says: /probably deleted/ },
  );
});

test.each([
  [":v1.9.0", /^Remove what refuses the delete, or keep/],
  [":v1.8.5", /delete the object by hand. The next pass turns green/],
  [":latest", /delete the object by hand. The next pass may turn green/],
])("a failed prune under kustomize-controller%s", (tag, advice) => {
  const objects = [
    layer("shop/web", failed("PruneFailed", "delete failed")),
    running("kustomize-controller", tag),
  ];
  expect(alarmsIn(objects).find(({ code }) => code === "prune-failed")!.fix[0]!.text).toMatch(advice);
});

test.each([
  ["exceeded quota: small, requested: pods=1, limited: pods=5", "requested: pods=1, limited: pods=5"],
  ["failed quota: small: must specify limits.cpu", "must specify limits.cpu"],
])("a summary names its ResourceQuota once: %s", (said, detail) => {
  const refused = rejected(`Pod/shop/x dry-run failed (Forbidden): pods "x" is forbidden: ${said}`);
  expect(alarmsIn([git(), layer("ops/shop", refused)]).map(({ summary }) => summary)).toEqual([
    `Kustomization ops/shop asks for more than ResourceQuota shop/small allows: ${detail}.`,
  ]);
});
