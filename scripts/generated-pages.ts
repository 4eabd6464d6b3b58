import { causesPage } from "./causes-page";
import { commandsPage } from "./commands-page";

export const GENERATED_PAGES: Record<string, () => string> = {
  "docs/causes.md": causesPage,
  "docs/commands.md": commandsPage,
};
