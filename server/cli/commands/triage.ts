import { Command } from "commander";

export const triageCommand: Command = new Command("triage");
