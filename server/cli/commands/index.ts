import type { Command } from "commander";
import { admitCommand } from "./admit";
import { clustersCommand } from "./clusters";
import { decisionsCommand } from "./decisions";
import { fixCommand } from "./fix";
import { impactCommand } from "./impact";
import { incidentsCommand } from "./incidents";
import { layersCommand } from "./layers";
import { mcpCommand } from "./mcp";
import { previewCommand } from "./preview";
import { serveCommand } from "./serve";
import { snapshotCommand } from "./snapshot";
import { triageCommand } from "./triage";
import { waitCommand } from "./wait";
import { versionsCommand } from "./versions";
import { webhooksCommand } from "./webhooks";

export const COMMANDS: Command[] = [
  serveCommand,
  triageCommand,
  fixCommand,
  incidentsCommand,
  clustersCommand,
  versionsCommand,
  layersCommand,
  impactCommand,
  previewCommand,
  waitCommand,
  webhooksCommand,
  admitCommand,
  decisionsCommand,
  snapshotCommand,
  mcpCommand,
];
