// What surrounds manifests that come from a terminal. It is replaced line for line, so that errors keep their place.
import { countLines } from "./file";
import { matchAt } from "@/lib/base/pattern";

/** `kubectl cluster-info dump` prints each container's log. The last line of a log need not end. */
const LOGS = /^==== START logs for [^]*?(?:==== END logs for .*|(?![^]))/gm;

/** From `jq -C`, kubecolor or a CI log. Neither YAML nor JSON allows the control character that begins it. */
const COLOUR = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]{0,30}m`, "g");

/** What Helm and kubectl say on standard error, which `2>&1` or a paste mixes in. */
const REMARK =
  /^(?:Pulled: \S+|Digest: sha256:\w+|(?:WARNING|Warning): .*|No resources found.*|Cluster info dumped to .*|[a-z][\w.-]*\/\S+ (?:created|configured|unchanged|serverside-applied)(?: \(.*)?) *$/gm;

/** Perhaps after a prompt, and continued with backslashes. Only the very first line may be indented: later ones are scripts in a manifest. */
const COMMAND =
  /(?:^|(?<![^])\s{1,200})(?![{[]\s*["{])(?:(?:[^\s#"'-]\S{0,80}(?:(?<!:) [\w~/\]:\\.-]{1,80} ?)?)?[$%>❯] )?(?:sudo )?(?:kubectl|oc|k|cat|flux|helm|kustomize)[ <](?! *:)(?:.*\\\n){0,50}.*/gm;
const HERE_DOCUMENT = /<<(-?) ?["'\\]?([A-Za-z_][\w-]{0,60})/;

/** What a shell prints before each line of a here-document as it is typed. */
const SECOND_PROMPT = /^(?:(?:pipe )?heredoc)?> ?/gm;

const asSeparator = (text: string): string => `---${"\n".repeat(countLines(text, 0, text.length))}`;

/** The body of the here-document that a command opens, and where the text goes on. */
function hereDocument(text: string, command: string, start: number): { body: string; end: number } {
  const [, dropsTabs, word] = HERE_DOCUMENT.exec(command) ?? [];
  if (!word) return { body: "", end: start };
  const indent = /^[ \t]*(?=\S)/m.exec(command)?.[0] ?? "";
  const closing = matchAt(new RegExp(`^(?:${indent}|\\t+|[a-z ]{0,13}> )?${word} *$`, "gm"), text, start);
  const raw = text.slice(start, closing?.index);
  const typed = /^\n[a-z ]{0,13}> /.test(raw) ? raw.replace(SECOND_PROMPT, "") : raw;
  const body = dropsTabs ? typed.replace(/^\t+/gm, "") : typed;
  return { body: closing ? `${body}---` : body, end: start + raw.length + (closing?.[0].length ?? 0) };
}

function withoutCommands(text: string): string {
  let done = "";
  let at = 0;
  for (let command = matchAt(COMMAND, text, 0); command; command = matchAt(COMMAND, text, at)) {
    const { body, end } = hereDocument(text, command[0], command.index + command[0].length);
    done += text.slice(at, command.index) + asSeparator(command[0]) + body;
    at = end;
  }
  return done + text.slice(at);
}

export const withoutColours = (text: string): string => text.replace(COLOUR, "");

export function withoutTerminalText(text: string): string {
  return withoutCommands(withoutColours(text).replace(LOGS, asSeparator)).replace(REMARK, "---");
}
