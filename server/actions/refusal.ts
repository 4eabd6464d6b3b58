import { Forbidden, SluiceError } from "@/lib/base/errors";
import type { Ref } from "@/lib/store/object";
import { redactText } from "@/lib/store/redact";
import { named } from "@/lib/store/ref";
import type { Identity } from "@/server/kube/identity";

/** Says whose right is missing, and so who has to act. `attempt` is a verb: "patch", "read the logs of". */
export function explainRefusal(error: unknown, identity: Identity, attempt: string, ref: Ref): unknown {
  if (!(error instanceof SluiceError)) return error;
  const said = redactText(error.message);
  const what = `${attempt} ${named(ref)}`;
  if (/admission webhook .* denied|ValidatingAdmissionPolicy .* denied/s.test(said)) {
    return new SluiceError(403, "admission-denied", `An admission rule refused to let you ${what}: ${said}`);
  }
  if (error.status !== 403) return new SluiceError(error.status, error.code, said);
  if (/cannot impersonate/.test(said)) {
    const remedy = "Whoever runs Sluice must let its ServiceAccount impersonate your user and groups.";
    return new SluiceError(
      403,
      "sluice-forbidden",
      `Sluice lacks permission to act as you. ${remedy} (${said})`,
    );
  }
  if (identity.via === "own-account") {
    const remedy = "Grant it to the kubeconfig user or ServiceAccount that Sluice runs as.";
    return new SluiceError(
      403,
      "sluice-forbidden",
      `Sluice lacks permission to ${what}. ${remedy} (${said})`,
    );
  }
  return new Forbidden(`You lack permission to ${what}. Ask a cluster administrator for it. (${said})`);
}
