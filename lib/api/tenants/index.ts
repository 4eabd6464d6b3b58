import type { Tally } from "@/lib/api/alarm-tally";
import type { ViewContext } from "@/lib/api/view";
import { count } from "@/lib/base/words";
import { registrationsOf } from "@/lib/tenants/registration";
import { countTenantsWithGaps } from "./matrix";

export function tenantsTally(context: ViewContext): Tally | undefined {
  const broken = registrationsOf(context).filter(({ state }) =>
    ["failing-open", "failing-closed", "missing", "invalid-rule"].includes(state),
  );
  if (broken.length > 0) {
    const isCritical = broken.some(
      ({ state, definition }) => state.startsWith("failing") || definition?.set === "static",
    );
    return {
      count: broken.length,
      tone: isCritical ? "critical" : "warning",
      label: `${count(broken.length, "webhook")} ${broken.some(({ state }) => state === "failing-closed") ? "not working" : "not enforcing"}`,
    };
  }
  const tenants = countTenantsWithGaps(context);
  return tenants > 0
    ? { count: tenants, tone: "warning", label: `${count(tenants, "tenant")} with a rule not enforced` }
    : undefined;
}
