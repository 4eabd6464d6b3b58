import { textAt } from "@/lib/base/fields";
import { deliverContent, deliverSpec } from "@/lib/triage/fixes";
import type { Incident } from "@/lib/triage/rules/failures/explainer";
import { withCommon } from "@/lib/triage/rules/failures/known-error";
import { cutInMiddle, summarize } from "@/lib/triage/summarize";

/** Without the controller's temporary directory, a path is the one in the repository. */
const inRepository = (path: string): string => path.replace(/^\/tmp\/[\w-]+\/?/, "") || "./";

/** Kustomize tries each entry as a file and as a directory, and reports both. Only one is the error. */
function innermost(message: string): string {
  const asFile = /: must build at directory: [^\n]{0,600}file is not directory/.exec(message);
  return summarize(asFile ? message.slice(0, asFile.index).replace(/'$/, "") : message, 190);
}

/** `Deployment.v1.apps/web.shop` as `Deployment web`. */
const KUSTOMIZE_ID = String.raw`(?<kind>\w{1,63})\.[^/\s]{1,300}/(?<name>[^\s'";]{1,253})\.[^.\s'";]{1,63}`;

const REMOTE_BASE =
  /(?:from '|loader\.New "|git fetch [^'\n]{0,40}?)((?:https?:\/\/|ssh:\/\/|git@|github\.com\/)[^\s'"]{1,500})/;
const remoteBaseIn = (message: string): string => cutInMiddle(REMOTE_BASE.exec(message)?.[1] ?? "a URL", 110);

const MOVE_TO_SOURCE = "Copy it into the repository, or give it a source and a Kustomization of its own";

const FILE_MISSING =
  "Commit it, or correct the entry. If it is in Git, check its upper and lower case, and that the source does not leave it out by spec.ignore, .sourceignore or spec.sparseCheckout.";

/** Why kustomize cannot build. The last row fits every error. */
export const BUILD_ERRORS = withCommon({ code: "build-failed", then: deliverContent }, [
  {
    pattern: /path '\/tmp\/kustomize-\d+[^']{0,500}' is not in or below/,
    sample: `BuildFailed: kustomize build failed: accumulating resources: accumulation err='accumulating resources from 'https://git.example.com/org/base//app?ref=v1': URL is a git repository': fs-security-constraint abs /tmp/kustomize-1234567/app: path '/tmp/kustomize-1234567/app' is not in or below '/tmp/kustomization-7654321'`,
    says: ({ message }) =>
      `does not build: it uses the remote base ${remoteBaseIn(message)}, and kustomize-controller allows none (--no-remote-bases)`,
    fix: `${MOVE_TO_SOURCE}.`,
  },
  {
    pattern:
      /(?<said>(?:failed to run '[^'\n]{0,40}git |hit \w{1,12} timeout running|HTTP Error: |dial tcp|no 'git' program).*)/s,
    when: ({ message }) => REMOTE_BASE.test(message),
    sample: `BuildFailed: kustomize build failed: accumulating resources: accumulation err='accumulating resources from 'https://git.example.com/org/base//app?ref=v9': URL is a git repository': failed to run '/usr/bin/git fetch --depth=1 https://git.example.com/org/base v9': fatal: couldn't find remote ref v9\n: exit status 128`,
    says: ({ group, message }) =>
      `does not build: it cannot fetch the remote base ${remoteBaseIn(message)}: ${summarize(group("said").replace(/\s?: exit status \d+/, ""), 100)}`,
    fix: [
      "Check that URL and its ref, and that kustomize-controller can reach the host. It fetches on every reconcile, without the source's credentials.",
      `${MOVE_TO_SOURCE}, so that a build needs no network.`,
    ],
  },
  {
    pattern: /'(?<path>[^']{1,500})' is not in or below/,
    sample: `BuildFailed: kustomize build failed: accumulating resources: accumulation err='accumulating resources from '../../../base': fs-security-constraint read /tmp/base: path '/tmp/base' is not in or below '/tmp/kustomization-7654321''`,
    says: ({ group, message }) =>
      `does not build: ${/ from '(\.\.\/[^']{0,200})'/.exec(message)?.[1] ?? group("path")} is not in or below the root of its source, and a build may read nothing outside that`,
    fix: "Correct the relative path. To use files of another repository, add it to the GitRepository's spec.include.",
  },
  {
    pattern: /(?:resources|components) from '(?<file>[^']{1,500})'[^']{0,1000}no such file/,
    sample: `BuildFailed: kustomize build failed: accumulating resources: accumulation err='accumulating resources from 'route.yaml': open /tmp/kustomization-7654321/apps/route.yaml: no such file or directory': must build at directory: not a valid directory`,
    says: ({ group }) =>
      `does not build: a kustomization.yaml lists ${group("file")}, and there is no such file`,
    fix: FILE_MISSING,
  },
  {
    pattern: /(?:lstat|open) (?<path>\/tmp\/[\w-]{1,60}\/\S{1,500}): no such file/,
    sample: `BuildFailed: kustomize build failed: loading KV pairs: file sources: [app.conf]: open /tmp/kustomization-7654321/apps/app.conf: no such file or directory`,
    says: ({ group }) =>
      `does not build: a kustomization.yaml names ${inRepository(group("path"))}, and there is no such file or directory`,
    fix: FILE_MISSING,
  },
  {
    pattern: /unable to find one of 'kustomization\.yaml'.{0,80} in directory '(?<path>[^']{1,500})'/,
    sample: `BuildFailed: kustomize build failed: accumulating resources: couldn't make target for path '/tmp/kustomization-7654321/apps/cart': unable to find one of 'kustomization.yaml', 'kustomization.yml' or 'Kustomization' in directory '/tmp/kustomization-7654321/apps/cart'`,
    says: ({ group }) =>
      `does not build: the directory ${inRepository(group("path"))} is listed as a resource, but has no kustomization.yaml`,
    fix: "Add a kustomization.yaml there, or list its files one by one. Flux generates one only for spec.path itself.",
  },
  {
    pattern: new RegExp(`already registered id: ${KUSTOMIZE_ID}`),
    sample: `BuildFailed: kustomize build failed: accumulating resources: accumulation err='merging resources from 'namespace.yaml': may not add resource with an already registered id: Namespace.v1.[noGrp]/shop.[noNs]': must build at directory: '/tmp/kustomization-7654321/apps/namespace.yaml': file is not directory`,
    says: ({ group }) =>
      `does not build: ${group("kind")} ${group("name")} is a duplicate, defined twice among its resources`,
    fix: "Keep one definition, and make the other a patch if it is meant to change it. Without a kustomization.yaml in spec.path, Flux takes every manifest below it, so a base and its overlay both count.",
  },
  {
    pattern: /namespace transformation produces ID conflict/,
    sample: `BuildFailed: kustomize build failed: namespace transformation produces ID conflict: [{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"shop"}} {"apiVersion":"v1","kind":"Namespace","metadata":{"name":"shop"}}]`,
    says: ({ message }) =>
      `does not build: moving everything into one namespace gives two ${/"kind":"(\w{1,63})"/.exec(message)?.[1] ?? "of its"} objects the same name (ID conflict)`,
    fix: "Remove spec.targetNamespace, or the namespace field of the kustomization.yaml, or leave only one of the two objects. That setting also renames every Namespace object.",
    then: deliverSpec,
  },
  {
    pattern: new RegExp(
      `(?:failed to find unique target for patch |no resource matches strategic merge patch ")${KUSTOMIZE_ID}`,
    ),
    sample: `BuildFailed: kustomize build failed: no resource matches strategic merge patch "Deployment.v1.apps/cart.[noNs]": no matches for Id Deployment.v1.apps/cart.[noNs]; failed to find unique target for patch Deployment.v1.apps/cart.[noNs]`,
    says: ({ group, message }) =>
      `does not build: a patch for ${group("kind")} ${group("name")} matches ${message.includes("multiple matches") ? "several resources, and needs a unique target" : "no resource, so it has no target"}`,
    fix: "Give the patch, in the kustomization.yaml or in spec.patches, the apiVersion, kind, name and namespace that its target has before this overlay, or remove it. What a HelmRelease renders is patched in its spec.postRenderers.",
  },
  {
    pattern:
      /(?<said>(?:\w{1,7} operation does not apply|error in \w{1,7} for path|Unable to remove nonexistent key|testing value \S{1,300} failed).*)/s,
    sample: `BuildFailed: kustomize build failed: add operation does not apply: doc is missing path: "/spec/template/spec/containers/0/args/-": missing value`,
    says: ({ group }) =>
      `does not build: a JSON patch does not fit its target: ${cutInMiddle(group("said"), 170)}`,
    fix: "Correct the patch's path in the kustomization.yaml or in spec.patches, or narrow its target: every object that it selects must have the path. An add needs the parent to exist, and a / in a key is written ~1.",
  },
  {
    pattern:
      /(?<said>unable to parse SM or JSON patch|must specify a target for (?:JSON )?patch|Multiple Strategic-Merge Patches in one|must specify one of patch and path|patch and path can't be set at the same time)/,
    sample: `BuildFailed: kustomize build failed: trouble configuring builtin PatchTransformer with config: \`\npath: replicas.yaml\n\`: unable to parse SM or JSON patch from [path: "replicas.yaml"]`,
    says: ({ group, message }) =>
      `does not build: ${/\[path: "([^"]{1,200})"/.exec(message)?.[1] ?? "a patch"} is malformed: ${group("said")}`,
    fix: "Correct the patch in the kustomization.yaml or in spec.patches. It is either one manifest with apiVersion, kind and metadata.name, or a list of op and path entries together with a target.",
  },
  {
    pattern:
      /Kind:"(?<kind>\w{1,63})".{0,100}?Name:"(?<name>[^"]{1,253})".{0,100}? (?<said>does not exist; cannot merge or replace|exists; (?:behavior must be|can not use behavior))/,
    sample: `BuildFailed: kustomize build failed: merging from generator &{0xc000 <nil>}: id resid.ResId{Gvk:resid.Gvk{Group:"", Version:"v1", Kind:"ConfigMap", isClusterScoped:false}, Name:"settings", Namespace:""} does not exist; cannot merge or replace`,
    says: ({ group }) =>
      `does not build: a generator ${group("said").startsWith("exists") ? `creates ${group("kind")} ${group("name")}, which a base already has` : `is to merge or replace ${group("kind")} ${group("name")}, which does not exist in its bases`}`,
    fix: "Set the generator's behavior to merge or replace only where a base has that name in that namespace. Otherwise leave behavior out.",
  },
  {
    pattern:
      /(?<said>(?:nothing selected by|fieldPath `[^`]{1,300}` is missing for replacement|unable to find (?:or create )?field "[^"]{1,300}" in replacement|multiple matches for selector).*)/s,
    sample: `BuildFailed: kustomize build failed: unable to find field "spec.rules.0.host" in replacement target`,
    says: ({ group }) =>
      `does not build: an entry of replacements does not fit: ${cutInMiddle(group("said"), 170)}`,
    fix: "Correct that entry in the kustomization.yaml. Its source must select exactly one object of this build, and each target must have the field, unless options.create is true.",
  },
  {
    pattern: /must specify --enable-helm|external plugins disabled/,
    sample: `BuildFailed: kustomize build failed: trouble configuring builtin HelmChartInflationGenerator with config: \`\nname: web\n\`: must specify --enable-helm`,
    says: ({ message }) =>
      `does not build: a kustomization.yaml uses ${message.includes("--enable-helm") ? "helmCharts (--enable-helm)" : "an external plugin"}, which Flux never runs`,
    fix: ({ message }) =>
      message.includes("--enable-helm")
        ? "Replace the helmCharts entry with a HelmRelease, or commit the rendered manifests."
        : "Remove the plugin, and commit what it generates. For SOPS, list the encrypted files as resources and set spec.decryption.",
  },
  {
    pattern: /expected kind (?:!= )?'Component' for path '(?<path>[^']{1,500})'/,
    sample: `BuildFailed: kustomize build failed: accumulating components: accumulateDirectory: "expected kind 'Component' for path '/tmp/kustomization-7654321/components/backup' but got 'Kustomization'"`,
    says: ({ group, message }) =>
      `does not build: ${inRepository(group("path"))} ${message.includes("!=") ? "is a Component, but is listed under resources" : "is listed under components, but its kind is not Component"}`,
    fix: "List a Component under components, and a Kustomization under resources.",
  },
  {
    pattern:
      /(?<said>(?:invalid Kustomization: |kustomization\.yaml is empty|Found multiple kustomization files|Failed to read kustomization file under|cycle detected: ).*)/s,
    sample: `BuildFailed: kustomize build failed: accumulating resources: couldn't make target for path '/tmp/kustomization-7654321/apps/cart': invalid Kustomization: json: unknown field "spec"`,
    says: ({ group, message }) => {
      const path = /make target for path '([^']{1,500})'/.exec(message)?.[1];
      return `does not build: ${path ? `the kustomization.yaml in ${inRepository(path)}` : "a kustomization.yaml"} is not valid: ${summarize(group("said"), 140)}`;
    },
    fix: ({ message }) =>
      /unknown field \\?"spec|apiVersion for Kustomization should be/.test(message)
        ? "If that file holds a Flux Kustomization, rename it: the name kustomization.yaml is reserved for kustomize's own format."
        : "Correct that kustomization.yaml in Git.",
  },
  {
    pattern:
      /missing Resource metadata|missing (?:kind|metadata\.name) in object|failed to decode Kubernetes apiVersion, kind and name/,
    sample: `BuildFailed: failed to decode Kubernetes YAML from /tmp/kustomization-7654321/apps/values.yaml: missing Resource metadata <nil>`,
    says: ({ message }) =>
      `does not build: ${fileIn(message)} is no Kubernetes manifest: ${/missing (?:Resource metadata|kind|metadata\.name)/.exec(message)?.[0] ?? "missing apiVersion, kind or name"}`,
    fix: "If it is a manifest, give each of its documents apiVersion, kind and metadata.name. If not, keep it out: name it in .sourceignore, or list only the manifests in a kustomization.yaml.",
  },
  {
    pattern:
      /(?<said>yaml: (?:line \d{1,7}: |unmarshal errors:|unknown anchor|invalid |control characters|did not find|mapping values|found ).*)/s,
    sample: `BuildFailed: kustomize build failed: accumulating resources: accumulation err='accumulating resources from 'cart.yaml': MalformedYAMLError: yaml: line 14: did not find expected key in File: cart.yaml': must build at directory: '/tmp/kustomization-7654321/apps/cart.yaml': file is not directory`,
    says: ({ group, message }) =>
      `does not build: ${fileIn(message)} is malformed YAML: ${cutInMiddle(
        group("said")
          .split(/ in File: |': must build| <nil>/, 1)
          .join("")
          .replace(/\s+/g, " "),
        140,
      )}`,
    fix: "Correct that file in Git. In a file of several documents the line counts from the start of its document. A Helm template is no YAML: keep a chart out of spec.path, or name it in .sourceignore.",
  },
  {
    pattern: /^/,
    sample: `BuildFailed: kustomize build failed: label name 'app' exists in both commonLabels and labels`,
    says: ({ message }) => `does not build: ${innermost(message)}`,
    fix: ({ flux }) =>
      `Correct the manifests under ${textAt(flux.object, "spec", "path") ?? "./"} in Git. To see the error there, run kustomize build --load-restrictor=LoadRestrictionsNone.`,
  },
]);

function fileIn(message: string): string {
  const path =
    /Kubernetes YAML from (\S{1,500}):/.exec(message)?.[1] ??
    /in File: ([^\s']{1,500})/.exec(message)?.[1] ??
    [...message.matchAll(/resources from '([^']{1,500})'/g)].at(-1)?.[1];
  // A bare file name is relative to the innermost directory, and many directories have one of that name.
  const directory = [...message.matchAll(/accumulation of path '([^']{1,500})'/g)].at(-1)?.[1];
  if (!path) return "a file";
  return inRepository(directory && !/^[/.]/.test(path) ? `${directory}/${path}` : path);
}

/** Flux 2.0 gives the name alone, and later versions put the kind first. */
export function unbuiltObject(message: string): string | undefined {
  const id = /(?:post build|substitution|decryption) failed for '([^']{1,600})'/.exec(message)?.[1];
  const kind = id?.includes("/") ? (/Kind=(\w+)/.exec(id) ?? /^([A-Z]\w*)/.exec(id))?.[1] : undefined;
  return id && [kind, id.split("/").at(-1)].filter(Boolean).join(" ");
}

const within = ({ message }: Incident): string => unbuiltObject(message) ?? "a manifest";

export const SUBSTITUTION_ERRORS = withCommon({ code: "substitution-failed", then: deliverContent }, [
  {
    pattern:
      /(?<said>bad substitution|missing closing brace|unable to parse (?:variable name|substitution within function|default function))/,
    when: ({ message }) => message.includes("substitution failed"),
    sample: `BuildFailed: post build failed for 'ConfigMap.v1.[noGrp]/scripts': envsubst error: variable substitution failed: missing closing brace`,
    says: (match) =>
      `finds a \${…} in ${within(match)} that variable substitution cannot parse: ${match.group("said")}`,
    fix: "If it belongs to a script or dashboard, write it as $${…}, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled. Otherwise correct it: defining a variable does not help.",
  },
  {
    pattern: /'(?<name>[^']{1,253})' var name is invalid/,
    sample: `BuildFailed: post build failed for 'cart': 'cluster-name' var name is invalid, must match '^[_[:alpha:]][_[:alpha:][:digit:]]*$'`,
    says: ({ group }) =>
      `has a substitution variable with an invalid name, ${group("name")}: only letters, digits and underscores are allowed`,
    fix: ({ group }) =>
      `Rename or remove the key ${group("name")}, in spec.postBuild.substitute or in what substituteFrom names. Every key there counts, used or not.`,
    then: deliverSpec,
  },
  {
    pattern: /YAMLToJSON: (?<said>.*)/s,
    sample: `BuildFailed: post build failed for 'ConfigMap.v1.[noGrp]/settings': envsubst error: YAMLToJSON: yaml: line 5: could not find expected ':'`,
    says: (match) =>
      `substitutes a variable into ${within(match)}, which is then no valid YAML: ${summarize(match.group("said"), 100)}`,
    fix: "Values are pasted in as text. Find the one with a line break, a colon and space, or a leading * or {, and put quotes into the value itself, or base64-encode it for a Secret's data.",
  },
]);
