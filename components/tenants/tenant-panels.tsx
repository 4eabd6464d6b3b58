import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Facts, Panel } from "@/components/ui/panel";
import { RefLink, RefName } from "@/components/ui/ref";
import { DataTable } from "@/components/ui/table";
import type { Tone } from "@/components/ui/tone";
import type { ReplyOf } from "@/lib/api/registry";
import type { TenantNamespace } from "@/lib/api/tenants/tenant";
import { capitalized } from "@/lib/base/words";
import { Values } from "./values";

interface Props {
  tenant: ReplyOf<"tenant">;
}

export function Refusing({ tenant: { refusing, refusingTotal, refusingUnseen } }: Props): ReactNode {
  return (
    <Panel
      title="Refused by its rules"
      hint={refusingTotal > refusing.length && `the first ${refusing.length} of ${refusingTotal}`}
    >
      <div className="flex flex-col gap-3">
        {refusing.map(({ id, ref, object, webhook, reason }) => (
          <div key={id} className="wrap-anywhere">
            <div className="flex flex-wrap items-baseline gap-x-2">
              <RefLink to={ref} />
              {object && (
                <>
                  <span className="text-muted">cannot apply</span>
                  <RefName to={object} />
                </>
              )}
            </div>
            <p className="text-muted">
              {webhook}: {reason || "no reason given"}
            </p>
          </div>
        ))}
        {refusing.length === 0 && <p className="text-muted">No Flux object or workload reports a denial.</p>}
        {refusingUnseen && <p className="text-xs text-muted">There may be more. {refusingUnseen}</p>}
      </div>
    </Panel>
  );
}

const STANDINGS: Record<
  Exclude<TenantNamespace["standing"], "member">,
  { word: string; tone: Tone; title: string }
> = {
  privileged: {
    word: "Privileged",
    tone: "warning",
    title: "The IntegrationConfig tells the operator to ignore it",
  },
  unlabelled: { word: "No tenant label", tone: "warning", title: "The tenant's rules follow the label" },
  taken: { word: "Belongs to", tone: "critical", title: "It carries another tenant's label" },
  absent: { word: "Not created", tone: "warning", title: "The Tenant names it, and it does not exist" },
  unknown: { word: "Not seen", tone: "unknown", title: "Namespaces could not be listed" },
};

export function Namespaces({ tenant: { namespaces } }: Props): ReactNode {
  return (
    <Panel title="Namespaces">
      {namespaces.length === 0 && <p className="text-muted">It has none.</p>}
      <ul className="flex flex-col gap-1.5">
        {namespaces.map(({ id, standing, owner }) => (
          <li key={id} className="flex flex-wrap items-center justify-between gap-x-2">
            {standing === "absent" || standing === "unknown" ? (
              id
            ) : (
              <RefLink hideKind to={{ kind: "Namespace", name: id }} />
            )}
            {standing !== "member" && (
              <Badge tone={STANDINGS[standing].tone} title={STANDINGS[standing].title}>
                {STANDINGS[standing].word} {owner}
              </Badge>
            )}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function Quota({
  tenant: {
    quota: { name, presence, limits },
  },
}: Props): ReactNode {
  const problems = {
    present: limits.length === 0 ? "It sets no hard limit." : undefined,
    absent: name ? `Quota ${name} does not exist.` : "The Tenant names no Quota.",
    hidden: "You may not list Quotas.",
    unknown: "Quotas could not be listed.",
  };
  if (problems[presence]) {
    return (
      <Panel title="Quota" hint={name}>
        <p className={presence === "absent" ? "text-critical" : "text-muted"}>{problems[presence]}</p>
      </Panel>
    );
  }
  return (
    <Panel flush title="Quota" hint={name}>
      <DataTable
        columns={[
          ["Resource", "pl-4!"],
          ["Used", "text-right"],
          ["Limit", "pr-4! text-right"],
        ]}
        className="tabular-nums"
      >
        {limits.map(({ id, hard, used }) => (
          <tr key={id}>
            <td className="pl-4! wrap-anywhere">{id}</td>
            <td className="text-right">{used ?? <span className="text-muted">not reported</span>}</td>
            <td className="pr-4! text-right">{hard}</td>
          </tr>
        ))}
      </DataTable>
    </Panel>
  );
}

export function About({ tenant: { ref, appliedBy, access } }: Props): ReactNode {
  const roles = access.map(({ id, users, groups }): [string, ReactNode] => [
    capitalized(id),
    <Values key={id} values={[...groups, ...users]} />,
  ]);
  return (
    <Panel title="About">
      <Facts
        facts={{
          ...Object.fromEntries(roles),
          Object: <RefLink to={ref} />,
          "Applied by": appliedBy && <RefLink to={appliedBy} />,
        }}
      />
    </Panel>
  );
}
