const MARKER = /^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/;

function linesOf(text: string): string[] {
  return text.split(/\r?\n/).filter((line) => line.trim());
}

/** Whether the text is bullets or numbers, with nothing but indented lines between them. */
export function isList(text: string): boolean {
  const lines = linesOf(text.trim());
  return lines.length > 1 && lines.every((line) => MARKER.test(line) || /^\s/.test(line));
}

/** One task for each line. In a list, an indented line stays with the item above it. */
export function itemsOf(text: string): string[] {
  const keepsIndented = isList(text);
  const items: string[] = [];
  for (const line of linesOf(text.trim())) {
    if (keepsIndented && /^\s/.test(line)) items[items.length - 1] += `\n${line}`;
    else items.push(line.trim().replace(MARKER, ""));
  }
  return items;
}
