const TITLE_CHARS = 60;
const EXCERPT_CHARS = 300;

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** The start of a text, as a title for it. */
export function firstLine(text: string): string {
  const line = [...(text.trim().split("\n", 1)[0] ?? "").trim()];
  return line.length > TITLE_CHARS
    ? `${line
        .slice(0, TITLE_CHARS - 1)
        .join("")
        .trimEnd()}…`
    : line.join("");
}

/** The start of a Markdown text, for a row that shows it without formatting. */
export function excerpt(markdown: string): string {
  return markdown.slice(0, EXCERPT_CHARS).replace(/`+|\*\*|^#+ /gm, "");
}
