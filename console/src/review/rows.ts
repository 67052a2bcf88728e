import { type DiffLine, parse } from "../conversation/Diff";
import type { Comment } from "./drafts";
import { type Pair, pairsOf } from "./pairs";
import { painter, type Token } from "./syntax";
import type { FileDiff } from "./types";

export const MAX_LINE_CHARS = 2000;

export interface ParsedFile extends FileDiff {
  lines: DiffLine[];
  tokens(index: number): Token[] | undefined;
}

/** A line of a file, or without one its heading. */
export interface Row {
  file: ParsedFile;
  index: number;
  line?: DiffLine;
  /** Side by side, the lines on its left and its right. */
  pair?: Pair;
}

export function parseFile(file: FileDiff): ParsedFile {
  const lines = parse(file.patch).map((line) => ({
    ...line,
    text: line.text.slice(0, MAX_LINE_CHARS).replace(/\r$/, ""),
  }));
  return { ...file, lines, tokens: painter(file.path, lines) };
}

export function rowsOf(file: ParsedFile, isFolded: boolean, isSplit: boolean): Row[] {
  const heading = { file, index: -1 };
  if (isFolded) return [heading];
  // A new or a deleted file has only one side.
  if (!isSplit || file.status === "added" || file.status === "deleted") {
    return [heading, ...file.lines.map((line, index) => ({ file, index, line }))];
  }
  const paired = pairsOf(file.lines).map((pair) => {
    const index = pair.new ?? pair.old ?? 0;
    const line = file.lines[index];
    return { file, index, line, pair: line?.kind === "hunk" ? undefined : pair };
  });
  return [heading, ...paired];
}

export function placeOf({ path }: FileDiff, line: DiffLine) {
  const removed = line.kind === "removed";
  return { path, line: (removed ? line.before : line.after) ?? 0, removed, code: line.text };
}

/** The nearest line that still reads as it did, since the agent may have gone on editing. */
export function lineOf(comment: Comment, files: ParsedFile[]): DiffLine | undefined {
  const file = files.find(({ path }) => path === comment.path);
  if (!file) return undefined;
  const distance = (line: DiffLine) => Math.abs(placeOf(file, line).line - comment.line);
  return file.lines
    .filter(({ text, kind }) => text === comment.code && (kind === "removed") === comment.removed)
    .sort((left, right) => distance(left) - distance(right))[0];
}
