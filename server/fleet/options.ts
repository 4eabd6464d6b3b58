import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { z } from "zod";
import { BadInput } from "@/lib/base/errors";
import { listOption, optionsOf, repeated, switchOption } from "@/server/flags";
import { isLoopbackUrl } from "@/server/kube/proxy";
import { type SluiceAddress, sluiceAddress } from "@/server/remote/address";

export interface MemberOptions extends SluiceAddress {
  name: string;
  /** Its proxy secret. */
  secret?: string;
}

// The name is also that of the file with its secret.
const NAMED = /^(\w[\w.@:-]{0,252})=(.+)$/;

const member = z
  .string()
  .regex(NAMED, "expected NAME=URL, such as prod=https://sluice.prod.example.com")
  .transform((text) => ({ name: text.replace(NAMED, "$1"), address: text.replace(NAMED, "$2") }))
  .pipe(z.object({ name: z.string(), address: sluiceAddress }))
  .transform(({ name, address }): MemberOptions => ({ name, ...address }))
  .refine(
    ({ url }) => url.startsWith("https:") || isLoopbackUrl(new URL(url)),
    "a member is told who the viewer is, so it needs https unless it is on loopback",
  );

const schema = z.object({
  member: listOption.transform((given) => given.filter(Boolean)).pipe(z.array(member)),
  memberSecrets: z.string().refine(existsSync, "there is no such folder").optional(),
  membersOnly: switchOption,
});

export function withMemberFlags(command: Command): Command {
  return command
    .option(
      "--member <name=url>",
      "a cluster that another Sluice watches, over https or on loopback; add ?cluster=NAME if that one has several; repeatable",
      repeated,
    )
    .option("--member-secrets <folder>", "proxy: each member's proxy secret, in a file named as the member")
    .option("--members-only", "watch no cluster here, even if one is configured");
}

function secretOf(folder: string | undefined, name: string): string | undefined {
  const file = folder && join(folder, name);
  const secret = file && existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
  if (secret !== undefined && !/^[ -~]+$/.test(secret))
    throw new BadInput(`--member-secrets: ${file} must hold one line of ASCII.`);
  return secret;
}

export function memberOptionsOf(command: Command): { members: MemberOptions[]; membersOnly: boolean } {
  const { member: given, memberSecrets, membersOnly } = optionsOf(command, schema);
  if (given.length === 0 && (membersOnly || memberSecrets))
    throw new BadInput(`${membersOnly ? "--members-only" : "--member-secrets"} needs --member.`);
  return {
    members: given.map((one) => ({ ...one, secret: secretOf(memberSecrets, one.name) })),
    membersOnly,
  };
}
