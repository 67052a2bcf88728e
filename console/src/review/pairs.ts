import type { DiffLine } from "../conversation/Diff";

/** The indexes of the lines that stand beside each other. A side with no line is left out. */
export interface Pair {
  old?: number;
  new?: number;
}

/** Puts each run of removed lines beside the added ones that follow it. */
export function pairsOf(lines: DiffLine[]): Pair[] {
  const pairs: Pair[] = [];
  let removed: number[] = [];
  let added: number[] = [];
  function endRun() {
    for (let row = 0; row < Math.max(removed.length, added.length); row++) {
      pairs.push({ old: removed[row], new: added[row] });
    }
    [removed, added] = [[], []];
  }
  for (const [index, line] of lines.entries()) {
    // A note, as of a missing newline, belongs to the line before it.
    const kind = line.kind === "note" ? lines[index - 1]?.kind : line.kind;
    if (kind === "removed") removed.push(index);
    else if (kind === "added") added.push(index);
    else {
      endRun();
      pairs.push({ old: index, new: index });
    }
  }
  endRun();
  return pairs;
}
