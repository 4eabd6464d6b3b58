import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Panel } from "@/components/ui/panel";
import { Empty } from "@/components/ui/states";
import type { ReplyOf } from "@/lib/api/registry";
import type { OperatorStatus, WebhookRow } from "@/lib/api/tenants/webhooks";
import { Changes } from "./changes";
import { Checks } from "./checks";
import { STATE_LOOKS } from "./looks";
import { WebhookTable } from "./webhook-table";

function Operator({
  operator: { method, platform, checks, controller },
}: {
  operator: OperatorStatus;
}): ReactNode {
  return (
    <Panel title="Can the operator answer?" hint={[method, platform].filter(Boolean).join(" on ")}>
      <Checks checks={[...checks, { ...controller, name: "Tenant controller" }]} />
    </Panel>
  );
}

const NO_OPERATOR = {
  absent: "The Multi Tenant Operator is not installed.",
  unknown: "Sluice cannot tell whether the Multi Tenant Operator is installed.",
};

/** Without the operator or any webhook, one panel says all that there is to say. */
export const hasNothingToShow = ({ webhooks, operator }: ReplyOf<"webhooks">): boolean =>
  operator.presence !== "installed" && !webhooks.some(({ set }) => set === "other");

const isBroken = ({ state }: WebhookRow): number => Number(STATE_LOOKS[state].tone === "critical");

export function Webhooks({ reply }: { reply: ReplyOf<"webhooks"> }): ReactNode {
  const { webhooks, operator, history, unseen } = reply;
  const isEmpty = hasNothingToShow(reply);
  const isInstalled = operator.presence === "installed";
  const inSet = (set: WebhookRow["set"]): WebhookRow[] => webhooks.filter((row) => row.set === set);
  const others = inSet("other").sort((left, right) => isBroken(right) - isBroken(left));
  const hasChanges = typeof history === "object" && history.changes.length > 0;
  const hasAside = isInstalled || hasChanges || (!isEmpty && history !== undefined);
  return (
    <div
      className={clsx("grid grid-cols-1 items-start gap-3", hasAside && "xl:grid-cols-[minmax(0,1fr)_21rem]")}
    >
      <div className="flex min-w-0 flex-col gap-3">
        {isInstalled && (
          <WebhookTable title="Static webhooks" hint="installed with the operator" rows={inSet("static")} />
        )}
        {isInstalled && (
          <WebhookTable
            title="Dynamic webhooks"
            hint="registered while a tenant asks for them"
            rows={inSet("dynamic")}
          />
        )}
        <WebhookTable
          title={isInstalled ? "Other webhooks" : "Admission webhooks"}
          hint="judged by whether they can answer"
          rows={others}
        />
        {isEmpty && (
          <Panel flush>
            <Empty
              tone={unseen.length > 0 ? "unknown" : "neutral"}
              title={unseen.length > 0 ? "Webhooks are unknown" : "No admission webhooks"}
            >
              {unseen.join(" ") || "When the cluster has one, this page shows whether it can answer."}
            </Empty>
          </Panel>
        )}
        {operator.presence !== "installed" && (
          <p className="text-xs text-muted">{NO_OPERATOR[operator.presence]}</p>
        )}
      </div>
      {hasAside && (
        <div className="flex min-w-0 flex-col gap-3">
          {isInstalled && <Operator operator={operator} />}
          {history && <Changes history={history} />}
        </div>
      )}
    </div>
  );
}
