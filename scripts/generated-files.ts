import { apiPage } from "./api-page";
import { causesPage } from "./causes-page";
import { commandsPage } from "./commands-page";
import { valuesSchema } from "./values-schema";

export const GENERATED_FILES: Record<string, () => string> = {
  "docs/api.md": apiPage,
  "docs/causes.md": causesPage,
  "docs/commands.md": commandsPage,
  "deploy/chart/values.schema.json": valuesSchema,
};
