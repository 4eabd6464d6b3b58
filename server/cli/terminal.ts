// Cluster text may hold escape sequences. Styles are therefore written as private-use marks, and become escape
// sequences only after every control character has been removed.

const CODES = { reset: 0, bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34 };
const FIRST_MARK = 0xe000;
const MARKS = /[\uE000-\uE002\uE01F-\uE022]/g;
const CONTROLS = /(?![\n\t])\p{Cc}|[\u202A-\u202E\u2066-\u2069]/gu;

export type Style = Exclude<keyof typeof CODES, "reset">;

/** Every severity is also a tone. */
export const TONE_STYLES = {
  critical: "red",
  warning: "yellow",
  unknown: "yellow",
  info: "blue",
  ok: "green",
} satisfies Record<string, Style>;

export function paint(style: Style, text: string): string {
  return (
    String.fromCharCode(FIRST_MARK + CODES[style]) + text + String.fromCharCode(FIRST_MARK + CODES.reset)
  );
}

export function forTerminal(text: string, colour: boolean): string {
  return text
    .replace(CONTROLS, "")
    .replace(MARKS, (mark) => (colour ? `\x1b[${mark.charCodeAt(0) - FIRST_MARK}m` : ""));
}

export function writeText(stream: NodeJS.WriteStream, text: string): void {
  stream.write(`${forTerminal(text.trimEnd(), stream.isTTY && stream.hasColors())}\n`);
}

/** Aligned columns, as kubectl prints them. */
export function table(header: string[], rows: string[][]): string {
  const widthOf = (cell: string): number => cell.replace(MARKS, "").length;
  const lines = [header.map((name) => paint("dim", name)), ...rows].map((row) =>
    row.map((cell) => cell.replace(/\s+/g, " ")),
  );
  const widths = header.map((_, column) =>
    lines.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0),
  );
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return lines.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
