import type { ParamsOf } from "@/lib/views/registry";

/** The inbox without filters. */
export const INBOX = { cap: 0, checked: "if-calm", offset: 0, limit: 100 } satisfies ParamsOf<"findings">;
