import { clsx } from "clsx";
import type { ReactNode } from "react";
import { fleetCommitUrl, pageUrl } from "@/components/live/urls";
import { StateBadge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { PARTS, withoutRegistry } from "@/lib/api/fleet/compare";
import type { AppRow } from "@/lib/api/fleet/versions";
import { count } from "@/lib/base/words";

type Variant = AppRow["variants"][number];

const MOST_IMAGES = 3;

function Part({
  name,
  differs,
  title,
  children,
}: {
  name: string;
  differs: boolean;
  title?: string;
  children: ReactNode;
}): ReactNode {
  const Value = differs ? "mark" : "span";
  return (
    <p title={title} className="font-mono text-xs leading-5 wrap-anywhere">
      <span className="sr-only">{differs ? `Other ${name}` : name}: </span>
      <Value
        className={clsx(
          differs && "-mx-1 rounded bg-accent-tint box-decoration-clone px-1 py-px font-semibold text-accent",
        )}
      >
        {children}
      </Value>
    </p>
  );
}

const lastPartOf = (image: string): string =>
  image.slice(image.lastIndexOf("/") + 1).replace(/(@sha256:\w{12})\w+/, "$1");

/** What an app runs in some clusters. What differs from the first cluster that tells is marked. */
export function VariantParts({
  app,
  variant,
  cluster,
}: {
  app: AppRow;
  variant: Variant;
  cluster?: string;
}): ReactNode {
  const { state, revision, chart, images, target } = variant;
  const differs = (part: "revision" | "chart"): boolean =>
    PARTS[part](variant) !== app.variants.map(PARTS[part]).find((value) => value !== undefined);
  const known = app.variants.flatMap((one) => (one.images ? [one.images.map(withoutRegistry)] : []));
  const isIn = (some: string[] | undefined, image: string): boolean =>
    some?.includes(withoutRegistry(image)) ?? false;
  const varying = images?.filter((image) => !known.every((some) => isIn(some, image))) ?? [];
  const listed = [...varying, ...(images ?? []).filter((image) => !varying.includes(image))];
  const shown = listed.slice(0, Math.max(MOST_IMAGES, varying.length));
  const lacking = images ? (known[0]?.length ?? 0) - images.length : 0;
  const badge = <StateBadge state={state} />;
  return (
    <div className="flex min-w-0 flex-col items-start">
      {cluster ? (
        <Link
          href={pageUrl("/object", { ref: app.id })}
          cluster={cluster}
          title={`Open it in ${cluster}`}
          className="mb-0.5 flex rounded hover:underline"
        >
          {badge}
        </Link>
      ) : (
        badge
      )}
      {revision && (
        <Part name="revision" differs={differs("revision")} title="Where is this commit?">
          <Link
            href={fleetCommitUrl(PARTS.revision(variant) ?? revision)}
            className="inline-block py-0.5 hover:underline"
          >
            {revision}
          </Link>
        </Part>
      )}
      {chart && (
        <Part name="chart" differs={differs("chart")}>
          {chart}
        </Part>
      )}
      {!revision && !chart && <p className="text-xs leading-5 text-muted">Nothing applied yet</p>}
      <div className="text-muted">
        {shown.map((image) => (
          <Part key={image} name="image" title={image} differs={!isIn(known[0], image)}>
            {lastPartOf(image)}
          </Part>
        ))}
      </div>
      <p className="text-xs leading-5 wrap-anywhere text-muted empty:hidden">
        {[
          listed.length > shown.length &&
            `${count(listed.length - shown.length, "more image")}, the same in all`,
          lacking > 0 && `${count(lacking, "image")} fewer`,
          target ? `Applies to ${target}` : !images && "Images cannot be seen",
        ]
          .filter(Boolean)
          .join(". ")}
      </p>
    </div>
  );
}
