import { expect, test } from "vitest";
import { parse } from "../src/conversation/Diff";
import { pairsOf } from "../src/review/pairs";

function sides(patch: string) {
  const lines = parse(`@@ -1 +1 @@\n${patch}`);
  const text = (index = -1) => lines[index]?.text ?? "";
  return pairsOf(lines).map((pair) => `${text(pair.old)}|${text(pair.new)}`);
}

test("removed lines stand beside the added ones that follow, and the longer run has gaps opposite", () => {
  expect(sides(" a\n-b\n-c\n+B\n d\n+e\n")).toEqual(["a|a", "b|B", "c|", "d|d", "|e"]);
});

test("the note of a missing newline stays on its side", () => {
  expect(sides("-a\n\\note\n+a\n+b\n")).toEqual(["a|a", "note|b"]);
});
