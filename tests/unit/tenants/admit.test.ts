import { describe, expect, test } from "vitest";
import { OPERATIONS } from "@/lib/api/registry";
import type { Manifest } from "@/tests/support/kube-client";
import { estate, minutesAgo, without } from "./estate";
import * as make from "@/tests/support/tenancy";

const { configuration, dynamic, hook, manifest, namespace, operator, rule, tenant } = make;

const RULES = {
  accessControl: { owners: { groups: ["shop-leads"] } },
  storageClasses: { allowed: ["fast"] },
  ingressClasses: { allowed: ["public"] },
  hostValidationConfig: {
    allowed: ["*.example.com", "shop.example.com"],
    allowedRegex: "^[a-z]+\\.shop\\.test$",
  },
  podPriorityClasses: { allowed: ["", "low"] },
  serviceAccounts: { denied: ["admin"] },
  imageRegistries: { allowed: ["registry.example.com", "mirror.example.com/team"] },
};
const BASE = [
  ...operator(),
  ...Object.keys(make.DYNAMIC_RULES).map((name) => dynamic(name as "tenant-storage")),
  tenant("shop", RULES),
  tenant("blog", { accessControl: { owners: { groups: ["blog-leads"] } } }),
  namespace("shop-prod", "shop"),
  namespace("blog-prod", "blog"),
  manifest("v1", "ConfigMap", "mto/settings"),
  manifest("scheduling.k8s.io/v1", "PriorityClass", "low", { value: 1 }),
];

interface Asked {
  changes?: Manifest[];
  hidden?: string[];
  [param: string]: unknown;
}

function askAll(manifests: unknown, { changes = [], hidden = [], ...params }: Asked = {}) {
  const text = typeof manifests === "string" ? manifests : JSON.stringify(manifests);
  const scene = estate([BASE, changes], { scope: without(...hidden) });
  return OPERATIONS.admit.answer(scene, { namespace: "shop-prod", manifests: text, ...params }).results;
}
const ask = (object: Manifest, asked?: Asked) => askAll(object, asked)[0]!;
const objections = (object: Manifest, asked?: Asked) =>
  ask(object, asked).webhooks.flatMap((call) => call.objections);

const claim = (spec: object) => manifest("v1", "PersistentVolumeClaim", "data", { spec });
const SLOW = claim({ storageClassName: "slow" });
const ingress = (host: string, spec = {}) =>
  manifest("networking.k8s.io/v1", "Ingress", "web", {
    spec: { ingressClassName: "public", rules: [{ host }], ...spec },
  });
const podSpec = (rest = {}) => ({
  containers: [{ name: "app", image: "registry.example.com/app" }],
  ...rest,
});
const pod = (rest = {}) => manifest("v1", "Pod", "web", { spec: podSpec(rest) });
const image = (name: string) => pod({ containers: [{ image: name }] });
const shopWith = (spec: object) => ({ changes: [tenant("shop", { ...RULES, ...spec })] });

test.each([
  ["apps/v1", "Pod", "serves v1 Pod, and refuses apps/v1 Pod"],
  ["v1", "service", "serves v1 Service, and refuses v1 service"],
  ["extensions/v1beta1", "Ingress", "serves networking.k8s.io/v1 Ingress"],
  ["apps/v1", "Deploymnet", "serves apps/v1 Deployment, and refuses apps/v1 Deploymnet"],
  ["apps/v1", "Deploy", "Kubernetes has no kind Deploy in apps/v1"],
  ["policy/v1beta1", "PodDisruptionBudget", "serves policy/v1 PodDisruptionBudget"],
  ["resource.k8s.io/v1beta2", "DeviceClass", "may not serve resource.k8s.io/v1beta2"],
  ["example.com/v1", "Widget", "serves this kind as example.com/v2"],
])("%s %s matches no webhook because it is not served, and is not admitted", (apiVersion, kind, words) => {
  const definition = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", {
    spec: {
      group: "example.com",
      names: { kind: "Widget", plural: "widgets" },
      versions: [
        { name: "v1", served: false },
        { name: "v2", served: true },
      ],
    },
  });
  expect(ask(manifest(apiVersion, kind, "web"), { changes: [definition] })).toMatchObject({
    verdict: words.startsWith("may not") ? "unknown" : "denied",
    summary: expect.stringContaining(words),
  });
});

test("a denial names the webhook, the rule, the value and the allowed ones", () => {
  expect(ask(SLOW)).toMatchObject({
    verdict: "denied",
    tenant: "shop",
    webhooks: [
      {
        name: "tenant-storage",
        called: "yes",
        objections: [
          {
            rule: "Tenant shop, spec.storageClasses",
            field: "spec.storageClassName",
            value: "slow",
            allowed: ["fast"],
          },
        ],
      },
    ],
  });
});

describe("tenant rules", () => {
  const storageClass = (name: string, isDefault: boolean) =>
    manifest(
      "storage.k8s.io/v1",
      "StorageClass",
      name,
      {},
      { annotations: { "storageclass.kubernetes.io/is-default-class": String(isDefault) } },
    );
  const ingressClass = (name: string, isDefault: boolean, creationTimestamp = make.LONG_AGO) =>
    manifest(
      "networking.k8s.io/v1",
      "IngressClass",
      name,
      {},
      {
        creationTimestamp,
        annotations: { "ingressclass.kubernetes.io/is-default-class": String(isDefault) },
      },
    );
  const classless = ingress("a.shop.test", { ingressClassName: null });
  const annotated = (object: Manifest, annotations: object) => ({
    ...object,
    metadata: { ...object.metadata, annotations },
  });
  const urgent = manifest("scheduling.k8s.io/v1", "PriorityClass", "urgent", {
    value: 9,
    globalDefault: true,
  });
  const workload = (spec: object, apiVersion = "apps/v1", kind = "Deployment") =>
    manifest(apiVersion, kind, "web", { spec: { template: { spec } } });
  const volume = manifest("v1", "PersistentVolume", "disk", { spec: { storageClassName: "slow" } });
  const route = (host: string) => manifest("route.openshift.io/v1", "Route", "web", { spec: { host } });

  test.each<[string, string, Manifest, Asked?]>([
    ["a listed class", "admitted", claim({ storageClassName: "fast" })],
    ['the class ""', "denied", claim({ storageClassName: "" })],
    ["any class under an empty list", "admitted", SLOW, shopWith({ storageClasses: {} })],
    ["any class in a tenant with no rule", "admitted", SLOW, { namespace: "blog-prod" }],
    [
      "the class of the named volume",
      "denied",
      claim({ volumeName: "disk" }),
      { changes: [volume, storageClass("fast", false)] },
    ],
    [
      "the default class, which comes before the volume's",
      "admitted",
      claim({ volumeName: "disk" }),
      { changes: [volume, storageClass("fast", true)] },
    ],
    [
      "a class in the old annotation",
      "unknown",
      annotated(claim({}), { "volume.beta.kubernetes.io/storage-class": "slow" }),
      { changes: [storageClass("fast", true)] },
    ],
    [
      "an update that keeps its class",
      "admitted",
      claim({}),
      {
        operation: "update",
        changes: [
          storageClass("slow", true),
          manifest("v1", "PersistentVolumeClaim", "shop-prod/data", { spec: { storageClassName: "fast" } }),
        ],
      },
    ],
    ["an unlisted default class", "denied", claim({}), { changes: [storageClass("slow", true)] }],
    ["no class and no default", "admitted", claim({}), { changes: [storageClass("slow", false)] }],
    ["no class, the default unseen", "unknown", claim({})],
    ["a listed host", "admitted", ingress("shop.example.com")],
    ["a matching host", "admitted", ingress("a.shop.test")],
    ["a host under a listed wildcard", "denied", ingress("a.example.com")],
    ["the listed wildcard", "admitted", ingress("*.example.com")],
    [
      "it under denyWildcards",
      "denied",
      ingress("*.example.com"),
      shopWith({ hostValidationConfig: { ...RULES.hostValidationConfig, denyWildcards: true } }),
    ],
    [
      "a partly matching host",
      "unknown",
      ingress("shop.test.example.org"),
      shopWith({ hostValidationConfig: { allowedRegex: "shop\\.test" } }),
    ],
    [
      "a host under a broken regex",
      "unknown",
      ingress("a.test"),
      shopWith({ hostValidationConfig: { allowedRegex: "(?!a)" } }),
    ],
    ["no ingress class and no default", "denied", classless, { changes: [ingressClass("public", false)] }],
    ["a listed default ingress class", "admitted", classless, { changes: [ingressClass("public", true)] }],
    [
      "a newer, unlisted default",
      "denied",
      classless,
      { changes: [ingressClass("public", true), ingressClass("vpn", true, minutesAgo(1))] },
    ],
    ["no ingress class, the default unseen", "unknown", classless],
    [
      "a listed class in the old annotation",
      "unknown",
      annotated(classless, { "kubernetes.io/ingress.class": "public" }),
    ],
    ["a Pod under an unlisted default priority", "denied", pod(), { changes: [urgent] }],
    ["a Deployment under it", "admitted", workload(podSpec()), { changes: [urgent] }],
    ["a container without an image", "unknown", pod({ containers: [{ name: "app" }] })],
    [
      "containers in the wrong place",
      "unknown",
      manifest("apps/v1", "Deployment", "web", { spec: podSpec() }),
    ],
    [
      "an image that is a variable",
      "unknown",
      image("${IMAGE}"),
      shopWith({ imageRegistries: { allowed: [""] } }),
    ],
    ["a tag that is a variable", "admitted", image("registry.example.com/app:${TAG}")],
    [
      "a Tenant read as v1beta2",
      "unknown",
      SLOW,
      { changes: [{ ...tenant("shop"), apiVersion: `${make.GROUP}/v1beta2` }] },
    ],
    ["a Route's own host", "admitted", route("a.shop.test")],
    ["a Route's foreign host", "denied", route("bank.example.org")],
    ["an image without a registry", "denied", image("library/nginx:1")],
    ['it with "" listed', "admitted", image("nginx:1"), shopWith({ imageRegistries: { allowed: [""] } })],
    ["a look-alike registry", "denied", image("registry.example.com.example.org/app")],
    ["an image under a listed path", "unknown", image("mirror.example.com/team/app")],
    ["a foreign init container", "unknown", pod({ initContainers: [{ image: "other.example.com/init" }] })],
    ["the implied service account", "denied", pod(), shopWith({ serviceAccounts: { denied: ["default"] } })],
  ])("%s is %s", (_, verdict, object, asked) => expect(ask(object, asked).verdict).toBe(verdict));

  const template = (spec: object) => ({ template: { spec } });
  test.each<[string, string, (spec: object) => object]>([
    ["v1", "Pod", (spec) => spec],
    ["apps/v1", "Deployment", template],
    ["apps/v1", "ReplicaSet", template],
    ["apps/v1", "StatefulSet", template],
    ["apps/v1", "DaemonSet", template],
    ["batch/v1", "Job", template],
    ["batch/v1", "CronJob", (spec) => ({ jobTemplate: { spec: template(spec) } })],
  ])("%s %s is held to all three workload rules", (apiVersion, kind, wrap) => {
    const bad = podSpec({
      priorityClassName: "high",
      serviceAccountName: "admin",
      containers: [{ image: "localhost:5000/app" }],
    });
    expect(
      objections(manifest(apiVersion, kind, "web", { spec: wrap(bad) })).map(({ value }) => value),
    ).toEqual(["high", "admin", "localhost:5000"]);
    expect(ask(manifest(apiVersion, kind, "web", { spec: wrap(podSpec()) })).verdict).toBe("admitted");
  });

  test("a workload is warned of the Pods that will be refused after it", () => {
    const rollout = workload(podSpec({ serviceAccountName: "admin" }), "argoproj.io/v1alpha1", "Rollout");
    expect(ask(rollout).notes).toContainEqual(expect.stringMatching(/^Its Pods .* admin is denied/));
    expect(ask(workload(podSpec()), { changes: [urgent] }).notes).toContainEqual(
      expect.stringMatching(/^Its Pods .* urgent is not allowed/),
    );
    expect(ask(workload(podSpec({ serviceAccountName: "admin" }))).notes.join()).not.toContain("Its Pods");
  });

  test.each([
    [[namespace("lab")], /lab belongs to no tenant.* lacks the label stakater.com\/tenant\.$/],
    [
      [namespace("lab"), tenant("blog", { namespaces: { withoutTenantPrefix: ["lab"] } })],
      /although Tenant blog lists it/,
    ],
    [[namespace("lab", "gone")], /lab belongs to no tenant.* Tenant gone, which does not exist/],
  ])("a namespace of no tenant is said to be so (%#)", (changes, note) => {
    expect(ask(SLOW, { namespace: "lab", changes }).notes[0]).toMatch(note);
    expect(ask(SLOW).notes.join()).not.toContain("no tenant");
  });

  test("a StatefulSet is warned of the claims that will be refused after it", () => {
    const spec = { ...template(podSpec()), volumeClaimTemplates: [SLOW] };
    expect(ask(manifest("apps/v1", "StatefulSet", "db", { spec }))).toMatchObject({
      verdict: "admitted",
      notes: expect.arrayContaining([expect.stringMatching(/^Its claims .* slow is not allowed/)]),
    });
  });
});

describe("the static webhooks", () => {
  const licensed = { changes: [manifest("v1", "ConfigMap", "mto/license")] };
  const binding = (subject: object) =>
    manifest("rbac.authorization.k8s.io/v1", "RoleBinding", "access", { subjects: [subject] });

  test.each<[string, string, Manifest, Asked?]>([
    ["a third Tenant", "denied", tenant("lab")],
    ["it with a licence", "admitted", tenant("lab"), licensed],
    ["it with the licence unseen", "unknown", tenant("lab"), { hidden: ["ConfigMap"] }],
    ["an edit at the cap", "admitted", tenant("shop"), { operation: "update" }],
    ["a Tenant with a missing Quota", "denied", tenant("lab", { quota: "huge" }), licensed],
    ["a Tenant with no Quota", "denied", tenant("lab", { quota: undefined }), licensed],
    [
      "a Tenant with another's namespace",
      "denied",
      tenant("lab", { namespaces: { withoutTenantPrefix: ["blog-prod"] } }),
      licensed,
    ],
    ["deleting a Quota in use", "denied", make.quota("small"), { operation: "delete" }],
    ["deleting an unused one", "admitted", make.quota("spare"), { operation: "delete" }],
    ["moving a Namespace", "denied", namespace("shop-prod", "blog"), { operation: "update" }],
    [
      "keeping it",
      "admitted",
      namespace("shop-prod", "shop"),
      { operation: "update", groups: ["shop-leads"] },
    ],
    ["an owner's new Namespace", "admitted", namespace("shop-extra", "shop"), { groups: ["shop-leads"] }],
    ["a non-member's", "unknown", namespace("shop-extra", "shop"), { user: "not-a-member" }],
    ["another tenant's owner's", "unknown", namespace("shop-extra", "shop"), { groups: ["blog-leads"] }],
    ["one from nobody in particular", "unknown", namespace("shop-extra", "shop")],
    [
      "one from an owning group of accounts",
      "admitted",
      namespace("shop-extra", "shop"),
      {
        user: "system:serviceaccount:ci:deploy",
        ...shopWith({ accessControl: { owners: { groups: ["system:serviceaccounts:ci"] } } }),
      },
    ],
    [
      "a non-member's deletion",
      "unknown",
      namespace("shop-prod"),
      { operation: "delete", user: "not-a-member" },
    ],
    ["a Namespace of no tenant", "unknown", namespace("loose")],
    [
      "binding another tenant's account",
      "denied",
      binding({ kind: "ServiceAccount", namespace: "blog-prod", name: "ci" }),
    ],
    [
      "binding all its accounts",
      "denied",
      binding({ kind: "Group", name: "system:serviceaccounts:blog-prod" }),
    ],
    ["binding its owners", "denied", binding({ kind: "Group", name: "blog-leads" })],
    ["binding an own account", "admitted", binding({ kind: "ServiceAccount", name: "ci" })],
    ["binding a stranger", "unknown", binding({ kind: "User", name: "someone" })],
  ])("%s is %s", (_, verdict, object, asked) => expect(ask(object, asked).verdict).toBe(verdict));

  const roles = {
    default: {
      owner: { clusterRoles: ["admin"] },
      editor: { clusterRoles: ["edit"] },
      viewer: { clusterRoles: ["view"] },
    },
  };
  const accessControl = { rbac: { tenantRoles: roles } };
  test.each([
    ["v1beta1", { accessControl }, []],
    ["v1beta1", { components: { console: true } }, []],
    ["v1beta1", { accessControl: { privileged: {} } }, []],
    ["v1alpha1", {}, []],
    ["v1beta1", undefined, ["owner.clusterRoles", "editor.clusterRoles", "viewer.clusterRoles"]],
    [
      "v1beta1",
      { accessControl: { rbac: { tenantRoles: { default: { owner: roles.default.owner } } } } },
      ["editor.clusterRoles", "viewer.clusterRoles"],
    ],
    [
      "v1beta1",
      { accessControl, integrations: { vault: { enabled: true } } },
      ["accessInfo.address", "accessInfo.accessorPath", "accessInfo.roleName"],
    ],
    [
      "v1beta1",
      {
        accessControl,
        integrations: {
          vault: { enabled: true, authMethod: "token", accessInfo: { address: "a", accessorPath: "b" } },
        },
      },
      [],
    ],
    [
      "v1alpha1",
      { tenantRoles: roles, rhsso: { enabled: true } },
      ["sso.clientName", "secretReference.name", "secretReference.namespace"],
    ],
  ])("an IntegrationConfig's missing fields are named (%#)", (version, spec, missing) => {
    const found = objections(
      manifest(`${make.GROUP}/${version}`, "IntegrationConfig", "mto/config", { spec }),
    );
    expect(found.map(({ field }) => field.split(".").slice(-2).join("."))).toEqual(missing);
  });

  test("a Tenant is warned of a regex that would silently switch its rule off", () => {
    const { notes } = ask(tenant("shop", { hostValidationConfig: { allowedRegex: "a(?=b)" } }), {
      operation: "update",
    });
    expect(notes[0]).toContain("Go rejects its allowedRegex at character 2");
  });

  test("a manifest counts for those after it", () => {
    const set = [
      make.quota("huge"),
      tenant("lab", {
        quota: "huge",
        accessControl: { owners: { users: ["lead"] } },
        storageClasses: { allowed: ["fast"] },
      }),
      namespace("lab", "lab"),
      SLOW,
    ];
    expect(
      askAll(set, { ...licensed, namespace: "lab", user: "lead" }).map(({ verdict }) => verdict),
    ).toEqual(["admitted", "admitted", "admitted", "denied"]);
  });
});

describe("what stands between a rule and its effect", () => {
  const down = make.endpoints("mto/answers");
  const FAST = claim({ storageClassName: "fast" });
  const foreign = (rest = {}) => [
    ...make.backend("guard/policy"),
    configuration("policy", [
      hook("policy.example.com", [rule("*", ["*"])], { at: "guard/policy", ...rest }),
    ]),
  ];
  const when = (expression: string, rest = {}) => ({
    changes: [dynamic("tenant-storage", { matchConditions: [{ name: "test", expression }], ...rest })],
  });

  test.each<[string, string, Manifest, Asked]>([
    ["a bypass group", "bypassed", SLOW, { groups: ["repair"] }],
    ["groups that may bypass", "unknown", SLOW, { groups: ["repair"], hidden: ["Deployment"] }],
    ["an outage", "refused-by-outage", FAST, { changes: [down] }],
    ["an outage, for a bypass group too", "refused-by-outage", FAST, { changes: [down], groups: ["repair"] }],
    [
      "an outage that fails open",
      "admitted-unchecked",
      SLOW,
      { changes: [down, dynamic("tenant-storage", { failurePolicy: "Ignore" })] },
    ],
    [
      "an unregistered webhook",
      "admitted-unchecked",
      SLOW,
      { changes: [configuration("tenant-storage", [])] },
    ],
    [
      "a selector that skips it",
      "admitted-unchecked",
      SLOW,
      { changes: [dynamic("tenant-storage", { objectSelector: { matchLabels: { a: "b" } } })] },
    ],
    ["another product's webhook", "unknown", FAST, { changes: foreign() }],
    ["it beside a denial", "denied", SLOW, { changes: foreign() }],
    ["hidden webhooks", "unknown", FAST, { hidden: ["ValidatingWebhookConfiguration"] }],
    ["a hidden Tenant", "unknown", SLOW, { hidden: ["Tenant"] }],
    ["a namespace that is not there", "unknown", FAST, { namespace: "nowhere" }],
    ["a condition in Go's regex syntax", "denied", SLOW, when("object.metadata.name.matches('(?i)^DATA$')")],
    [
      "a condition on the authorizer",
      "unknown",
      SLOW,
      when("authorizer.group('a').resource('b').check('c').allowed()"),
    ],
    ["a condition on an unnamed user", "unknown", SLOW, when("request.userInfo.username != 'ci'")],
    [
      "it with the user named",
      "admitted-unchecked",
      SLOW,
      { ...when("request.userInfo.username != 'ci'"), user: "ci" },
    ],
    ["a condition that fails", "denied", FAST, when("object.metadata.labels.a == 'b'")],
    [
      "one on a field that may get a default",
      "unknown",
      SLOW,
      when("object.spec.volumeMode == 'Filesystem'"),
    ],
  ])("%s gives %s", (_, verdict, object, asked) => expect(ask(object, asked).verdict).toBe(verdict));

  test("an unchecked manifest still says what the rule would have refused", () => {
    expect(objections(SLOW, { changes: [configuration("tenant-storage", [])] })).toMatchObject([
      { value: "slow" },
    ]);
  });

  test("a hidden Tenant's rule is not revealed", () => {
    expect(JSON.stringify(ask(SLOW, { hidden: ["Tenant"] }))).not.toContain("fast");
  });
});

test.each([
  ["apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n name: b", /line 5: /],
  ["apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n---\nkind: Pod", /line [45]: this Pod has no apiVersion/],
  ["just words", /line 1: it is not a Kubernetes object/],
  ["# nothing", /no manifest/],
])("bad input %j gets its line and reason", (text, message) => expect(() => askAll(text)).toThrow(message));

test.each([{ operation: "patch" }, { namespace: "Not Valid" }])(
  "the question %j is refused by its field",
  (params) => {
    expect(() => askAll(SLOW, params)).toThrow(`${Object.keys(params)[0]}:`);
  },
);
