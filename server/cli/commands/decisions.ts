import { Command } from "commander";

export const decisionsCommand: Command = new Command("decisions");
