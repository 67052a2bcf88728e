const TITLE_CHARS = 60;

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
