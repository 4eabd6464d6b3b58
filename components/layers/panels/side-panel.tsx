import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useEstate } from "@/components/layers/estate";
import { objectUrl } from "@/components/live/urls";
import { buttonClass, IconButton } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Contained } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { isLayerId, partsOf } from "@/lib/flux/graph/node";
import { CommitPanel } from "./commit";
import { Details } from "./details";
import { ImpactPanel } from "./impact";
import { Inventory } from "./inventory";
import { OrderPanel } from "./order";
import { PreviewPanel } from "./preview";
import { PrunePanel } from "./prune";

interface SheetProps {
  title: string;
  above?: string;
  action?: ReactNode;
  children: ReactNode;
}

function Sheet({ title, above, action, children }: SheetProps): ReactNode {
  const { go } = useEstate();
  const close = (): void => go({ focus: null, panel: null, drop: null });
  return (
    <aside
      aria-label={title}
      onKeyDown={({ key }) => key === "Escape" && close()}
      className="flex min-h-0 shrink-0 flex-col rounded-lg border bg-surface max-lg:flex-2 lg:w-100"
    >
      <header className="flex items-center gap-1 pt-3 pr-2 pb-1 pl-4">
        <div className="min-w-0 flex-1 wrap-anywhere">
          {above && <p className="text-xs text-muted">{above}</p>}
          <h2 className="text-base font-semibold">{title}</h2>
        </div>
        {action}
        <IconButton icon={X} label="Close" onClick={close} />
      </header>
      <div key={`${above} ${title}`} className="relative min-h-0 flex-1 overflow-y-auto px-4 pt-1 pb-4">
        <Contained>{children}</Contained>
      </div>
    </aside>
  );
}

function FocusSheet({ id }: { id: string }): ReactNode {
  const { address, go } = useEstate();
  const ref = partsOf(id);
  const tab = address.panel === "impact" || address.panel === "inventory" ? address.panel : "details";
  const tabs = [
    { value: "details", label: "Details" } as const,
    ...(isLayerId(id) ? [{ value: "inventory", label: "Prune status" } as const] : []),
    { value: "impact", label: "Blast radius" } as const,
  ];
  return (
    <Sheet
      title={ref.name || id}
      above={[ref.kind, ref.namespace].filter(Boolean).join(" · ")}
      action={
        <Link href={objectUrl(ref)} className={buttonClass({ size: "small" })}>
          Open
        </Link>
      }
    >
      <Tabs
        label="About it"
        value={tab}
        choices={tabs}
        onChange={(next) => go({ panel: next === "details" ? null : next, drop: null })}
      >
        <div className="flex flex-col gap-4">
          {tab === "impact" ? (
            <ImpactPanel />
          ) : tab === "inventory" ? (
            <Inventory id={id} />
          ) : (
            <Details id={id} />
          )}
        </div>
      </Tabs>
    </Sheet>
  );
}

const TOOLS = {
  order: { title: "Order on a cold start", Content: OrderPanel },
  prune: { title: "Prune status", Content: PrunePanel },
  commit: { title: "Where is my commit?", Content: CommitPanel },
  preview: { title: "Preview a change", Content: PreviewPanel },
};

export function SidePanel(): ReactNode {
  const { panel, focus, drop } = useEstate().address;
  if (panel === "order" || panel === "prune" || panel === "commit" || panel === "preview") {
    const { title, Content } = TOOLS[panel];
    return (
      <Sheet title={title}>
        <div className="flex flex-col gap-5">
          <Content />
        </div>
      </Sheet>
    );
  }
  const id = focus ?? drop;
  return id && <FocusSheet id={id} />;
}
