import { clsx } from "clsx";
import type { ReactNode } from "react";
import { objectUrl } from "@/components/live/urls";
import type { Ref } from "@/lib/store/object";
import { refId } from "@/lib/store/ref";
import { Link } from "./link";

const SHORT_KINDS = new Map([
  ["ValidatingWebhookConfiguration", "ValidatingWebhook"],
  ["MutatingWebhookConfiguration", "MutatingWebhook"],
  ["CustomResourceDefinition", "CRD"],
  ["PersistentVolumeClaim", "PVC"],
]);

/** Always grey: status colours are never spent on kinds. */
export function KindChip({ kind }: { kind: string }): ReactNode {
  return (
    <span
      title={kind}
      className="inline-block shrink-0 rounded border bg-sunken px-1 text-2xs font-medium whitespace-nowrap text-muted"
    >
      {SHORT_KINDS.get(kind) ?? kind}
    </span>
  );
}

interface RefProps {
  to: Ref;
  hideKind?: boolean;
  /** Cuts to one line, for rows of fixed height. Otherwise a long name wraps. */
  truncate?: boolean;
  className?: string;
}

export function RefName({ to, hideKind, truncate, className }: RefProps): ReactNode {
  return (
    <span
      title={refId(to)}
      className={clsx(
        "inline-flex max-w-full min-w-0 items-baseline gap-x-1.5",
        !truncate && "flex-wrap",
        className,
      )}
    >
      {!hideKind && <KindChip kind={to.kind} />}
      <span className={clsx("min-w-0 group-hover/ref:underline", truncate ? "truncate" : "wrap-anywhere")}>
        {to.namespace && <span className="font-normal text-muted">{to.namespace}/</span>}
        <span className="font-medium">{to.name}</span>
      </span>
    </span>
  );
}

/** An object's name, leading to its page. */
export function RefLink({ className, cluster, ...props }: RefProps & { cluster?: string }): ReactNode {
  return (
    <Link
      href={objectUrl(props.to)}
      cluster={cluster}
      className={clsx("group/ref inline-flex max-w-full min-w-0 rounded", className)}
    >
      <RefName {...props} />
    </Link>
  );
}
