import { Command } from "commander";

export const admitCommand: Command = new Command("admit");
