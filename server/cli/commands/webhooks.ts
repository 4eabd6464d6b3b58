import { Command } from "commander";

export const webhooksCommand: Command = new Command("webhooks");
