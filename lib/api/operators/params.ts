import { z } from "zod";
import { SEMANTICS } from "@/lib/operators/settings";

export const operatorParam = z
  .string()
  .min(1)
  .describe("An Orkestra operator's `id`, as `operators` gives it.");

export const semanticsParam = z
  .enum(SEMANTICS)
  .optional()
  .describe(
    "Whether `outcome` follows Orkestra's docs or its code. The default is the server's `--semantics`.",
  );
