import { Command } from "commander";

export const layersCommand: Command = new Command("layers");
