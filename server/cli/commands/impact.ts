import { Command } from "commander";

export const impactCommand: Command = new Command("impact");
