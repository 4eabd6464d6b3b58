import { SluiceError } from "@/lib/base/errors";
import { redactText } from "@/lib/store/redact";
import { TooManyRequests } from "@/server/access/errors";
import { failureOf } from "@/server/failure";

export class WrongMethod extends SluiceError {
  constructor(readonly allowed: readonly string[]) {
    super(405, "method-not-allowed", `This address takes only ${allowed.join(" and ")}.`);
  }
}

export interface Refusal {
  status: number;
  headers: Record<string, string>;
  body: { error: { code: string; message: string } };
}

function headersFor(error: unknown): Record<string, string> {
  if (error instanceof TooManyRequests) return { "Retry-After": String(error.retryAfterSeconds) };
  if (error instanceof WrongMethod) return { Allow: error.allowed.join(", ") };
  return {};
}

export function refusalFor(error: unknown): Refusal {
  const { status, code, message } = failureOf(error);
  return {
    status,
    headers: { ...headersFor(error), "Cache-Control": "no-store" },
    body: { error: { code, message: redactText(message) } },
  };
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** For a browser that asked for a page. It stands alone, since styles and scripts need an identity too. */
export function refusalPage({ status, body }: Refusal): string {
  const [title, link] =
    status === 401 ? ["Sign in to Sluice", "Sign in"] : ["Sluice cannot show this page", "Try again"];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title}</title>
<style>
main { max-width: 30rem; margin: 22vh auto 0; padding: 0 1rem; font: 15px/1.55 system-ui, sans-serif }
h1 { font-size: 1.25rem }
a { display: inline-block; padding: .45rem 1rem; border-radius: 6px; background: #2457d6; color: #fff; text-decoration: none }
</style>
<main><h1>${title}</h1><p>${escapeHtml(body.error.message)}</p><a href="">${link}</a></main>
</html>`;
}
