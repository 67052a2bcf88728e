import "./diff.css";
import { useMemo, useState } from "preact/hooks";
import { Button } from "../ui/Button";

const LINES_AT_ONCE = 500;
const HUNK = /^@@(?: -(\d+)(?:,\d+)? \+(\d+))?/;

export interface DiffLine {
  kind: "hunk" | "added" | "removed" | "same" | "note";
  text: string;
  before?: number;
  after?: number;
}

/** A hunk whose header is a bare `@@` has no line numbers. File headers are left out. */
export function parse(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after, inHunk] = [Number.NaN, Number.NaN, false];
  for (const line of patch.replace(/\n$/, "").split("\n")) {
    const hunk = HUNK.exec(line);
    const text = line.slice(1);
    if (hunk) {
      [before, after, inHunk] = [Number(hunk[1]), Number(hunk[2]), true];
      if (lines.length) lines.push({ kind: "hunk", text: "⋯" });
    } else if (!inHunk || line.startsWith("diff ")) inHunk = false;
    else if (line.startsWith("+")) lines.push({ kind: "added", text, after: after++ });
    else if (line.startsWith("-")) lines.push({ kind: "removed", text, before: before++ });
    else if (line.startsWith("\\")) lines.push({ kind: "note", text });
    else lines.push({ kind: "same", text, before: before++, after: after++ });
  }
  return lines;
}

export const SIGNS: Partial<Record<DiffLine["kind"], string>> = { added: "+", removed: "−" };

/** One file's changes, from unified-diff text. */
export function Diff({ patch }: { patch: string }) {
  const lines = useMemo(() => parse(patch), [patch]);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  return (
    <div class="diff">
      <table aria-label="Changes">
        <tbody>
          {lines.slice(0, shown).map(({ kind, text, before, after }, index) => (
            <tr key={index} class={kind}>
              <td>{before || ""}</td>
              <td>{after || ""}</td>
              <td>{SIGNS[kind]}</td>
              <td>{text || " "}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {lines.length > shown && (
        <Button variant="quiet" onClick={() => setShown(shown * 4)}>
          Show more ({(lines.length - shown).toLocaleString()} lines left)
        </Button>
      )}
    </div>
  );
}
