import { z } from "zod";
import { flagParam, pageOf, pageParams } from "@/lib/api/params";
import { defineView, type ViewContext } from "@/lib/api/view";
import { groupBy } from "@/lib/base/collections";
import { whyUnseen } from "@/lib/kube/unseen";
import { derived } from "@/lib/store/derived";
import { KINDS } from "@/lib/store/kinds";
import { type Control, CONTROLS, type Enforcement, enforcementOf } from "@/lib/tenants/enforcement";
import { refusalsOf } from "@/lib/tenants/refusals";
import { namespacesOf, tenantsOf } from "@/lib/tenants/tenant";

export type Cell = Enforcement & { id: Control };

export interface MatrixRow {
  id: string;
  /** How many of its controls are not enforced, or refuse everything. */
  gaps: number;
  /** How many objects its rules are holding up. */
  refusing: number;
  cells: Cell[];
}

const matrixOf = derived((scene: ViewContext) => {
  const { cluster, now } = scene;
  const refusals = groupBy(refusalsOf(cluster, now), ({ tenant }) => tenant);
  return tenantsOf(cluster).map((tenant) => {
    const cells = CONTROLS.map(({ id }): Cell => ({ id, ...enforcementOf(scene, tenant, id) }));
    const gaps = cells.filter((cell) => "gap" in cell).length;
    const row: MatrixRow = { id: tenant.name, gaps, refusing: refusals.get(tenant)?.length ?? 0, cells };
    return { tenant, row };
  });
});

export const countTenantsWithGaps = (context: ViewContext): number =>
  matrixOf(context).filter(({ row }) => row.gaps > 0).length;

const params = z.object({
  ...pageParams,
  q: z.string().default("").describe("Part of the name of a tenant or of one of its namespaces."),
  gaps: flagParam.default(false).describe("Only tenants with a rule that is not enforced."),
});

export const matrixView = defineView(params, (context, { q, gaps, ...page }) => {
  const { cluster } = context;
  const wanted = q.trim().toLowerCase();
  const matrix = matrixOf(context);
  const rows = matrix
    .filter(
      ({ tenant }) =>
        tenant.name.includes(wanted) ||
        namespacesOf(cluster, tenant).some(({ metadata }) => metadata.name.includes(wanted)),
    )
    .map(({ row }) => row)
    .filter((row) => !gaps || row.gaps > 0)
    .sort((left, right) => right.gaps - left.gaps);
  const { items, offset, total } = pageOf(rows, page);
  return {
    controls: CONTROLS,
    tenants: items,
    offset,
    total,
    unfiltered: matrix.length,
    withGaps: countTenantsWithGaps(context),
    unseen: cluster.isComplete(KINDS.Tenant) ? undefined : whyUnseen(cluster, KINDS.Tenant),
  };
});
