export const code = (text: string): string => `\`${text}\``;

/** Empty without rows. */
export function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0
    ? [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n")
    : "";
}
