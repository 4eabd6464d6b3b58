import { textAt } from "@/lib/base/fields";
import { listInWords } from "@/lib/base/words";
import { rbacDenial } from "@/lib/flux/messages";
import { isRemote } from "@/lib/flux/progress";
import { kubectlIn } from "@/lib/kube/kubectl";
import { bindingsOf } from "@/lib/kube/rbac";
import { KINDS } from "@/lib/store/kinds";
import type { KubeObject, Ref } from "@/lib/store/object";
import { refId, refName, refOf } from "@/lib/store/ref";
import type { Evidence } from "@/lib/triage/finding";
import { deliverSpec, retry } from "@/lib/triage/fixes";
import { heldByLayers, mayStillArrive } from "@/lib/triage/links/providers";
import { type Hold, passingIf, symptom } from "@/lib/triage/signals";
import { about, type Explainer, type Incident } from "./explainer";
import { neverGenerated } from "./generated";

function bindingEvidence(bindings: readonly KubeObject[]): Evidence[] {
  return bindings.slice(0, 3).map((binding) => {
    const [kind, name] = ["kind", "name"].map((field) => textAt(binding, "roleRef", field));
    const role = name ? `${kind ?? "the role"} ${name}` : "a role";
    return { ref: refOf(binding), text: `It grants the account ${role}, which is not enough.` };
  });
}

/** To be allowed to create a Role or binding is not enough. */
function escalationAdvice(message: string): string {
  const rights = [...message.matchAll(/Resources:\[([^\]]{0,4000})\].{0,300}?Verbs:\[([^\]]*)\]/g)].map(
    ([, resources = "", verbs = ""]) =>
      [verbs, resources].map((words) => words.replaceAll('"', "").replaceAll(" ", "/")).join(" "),
  );
  return `Kubernetes lets an account grant only the permissions that it holds. Give it those${rights.length > 0 ? ` (${listInWords(rights)})` : ""}, or the verb bind (for a role's rules, escalate) on that role, or move the object to a layer that may apply it.`;
}

/** Bindings are commonly named after their account. */
function providersOf({ cluster, flux, message }: Incident, account: Ref): Hold[] {
  const parts = [
    account,
    { ...account, kind: "RoleBinding" },
    { kind: "ClusterRoleBinding", name: account.name },
  ];
  return parts
    .filter((part) => cluster.presenceOf({ ...part, apiVersion: undefined }) !== "present")
    .flatMap((part) => heldByLayers(cluster, flux.ref, part, message));
}

export const forbiddenIdentity: Explainer = (incident) => {
  const { cluster, flux, message, name, scene, since } = incident;
  const denial = rbacDenial(message);
  if (!denial) return undefined;
  const { account, action } = denial;
  const local = !isRemote(flux.object);
  const bindings = local ? bindingsOf(cluster, account) : [];
  // With a binding, impersonation works even if the account is gone.
  const absent = local && bindings.length === 0 && cluster.presenceOf(account) === "absent";
  const unbound = local && bindings.length === 0 && cluster.isComplete(KINDS.RoleBinding, account.namespace);
  const providers = local && bindings.length === 0 ? providersOf(incident, account) : [];
  const generated =
    (absent && neverGenerated(incident, account)) ||
    (unbound &&
      neverGenerated(incident, { kind: "RoleBinding", namespace: account.namespace, name: account.name }));
  if (generated) return [...generated, ...providers];

  const byDefault =
    !textAt(flux.object, "spec", "serviceAccountName") && account.namespace === flux.ref.namespace;
  const who = `${name} ${byDefault ? "names no service account, so it is impersonated as" : "is applied as service account"} ${refName(account)}`;
  const binding = /at the cluster scope|resource \\?"namespaces/.test(message)
    ? "ClusterRoleBinding"
    : "RoleBinding";
  const shared = { key: refId(account), subject: account };
  const showRights = kubectlIn(
    account.namespace,
    "auth",
    "can-i",
    "--list",
    `--as=system:serviceaccount:${account.namespace}:${account.name}`,
  );
  const after = byDefault ? deliverSpec(cluster, flux) : retry(flux);
  const fault = absent
    ? symptom(
        "identity-missing",
        about(incident, {
          shared,
          summary: `${who}, which does not exist and has no RBAC permission to ${action}.`,
          fix: [
            {
              text: `Create that ServiceAccount with a ${binding}, or set spec.serviceAccountName to an account that has the rights.`,
            },
            ...after,
          ],
        }),
      )
    : symptom(
        "identity-forbidden",
        about(incident, {
          shared,
          summary: `${who}, which has no RBAC permission to ${action}${binding === "ClusterRoleBinding" ? " at the cluster scope" : ""}.${unbound ? " No RoleBinding in its namespace names it." : ""}`,
          evidence: bindingEvidence(bindings),
          fix: [
            {
              text: message.includes("attempting to grant RBAC")
                ? escalationAdvice(message)
                : `Set spec.serviceAccountName to an account that has the rights, grant them with a ${binding}, or move the object to a layer that may apply it.`,
              command: showRights,
            },
            ...after,
          ],
        }),
      );
  return [passingIf(absent && mayStillArrive(scene, since), fault), ...providers];
};
