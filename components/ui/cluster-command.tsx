import type { ReactNode } from "react";
import { useSummary } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { withClusterFlags } from "@/lib/base/command";
import { CommandLine } from "./copy";

/** A command that a page puts together. In a fleet it names the cluster, as those of the server do. */
export function ClusterCommand({ command }: { command: string }): ReactNode {
  const { cluster } = useLive();
  const flags = useSummary()?.source.flags ?? { context: cluster };
  return <CommandLine command={cluster ? withClusterFlags(command, flags) : command} />;
}
