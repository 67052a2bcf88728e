import { expect, test } from "vitest";
import { parse } from "../src/conversation/Diff";

test("file headers are left out, and each hunk has its own line numbers", () => {
  const patch =
    "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@ def f\n a\n-b\n+c\n@@ -9 +9 @@\n z\n";
  expect(parse(patch)).toEqual([
    { kind: "same", text: "a", before: 1, after: 1 },
    { kind: "removed", text: "b", before: 2 },
    { kind: "added", text: "c", after: 2 },
    { kind: "hunk", text: "⋯" },
    { kind: "same", text: "z", before: 9, after: 9 },
  ]);
});

test("the note of a missing final newline takes no line number", () => {
  const lines = parse("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n");
  expect(lines.map(({ kind, after }) => [kind, after])).toEqual([
    ["removed", undefined],
    ["note", undefined],
    ["added", 1],
  ]);
});

test("a bare header gives lines without numbers", () => {
  expect(parse("@@\n+new")).toEqual([{ kind: "added", text: "new", after: Number.NaN }]);
});

test.each(["", "Binary files a/f and b/f differ\n"])("%j has no lines", (patch) => {
  expect(parse(patch)).toEqual([]);
});

test("both sides can be rebuilt from a patch, even where the text looks like a patch", () => {
  const texts = ["", "plain", "-- a/f", "++ b/f", "@@ -1 +1 @@", "diff --git a b", "\\ x", "é\r"];
  let seed = 7;
  function pick<Item>(items: Item[]): Item {
    seed = (seed * 48_271) % 2_147_483_647;
    return items[seed % items.length] as Item;
  }

  for (let round = 0; round < 200; round++) {
    const rows = Array.from({ length: 12 }, () => pick([" ", "+", "-"]) + pick(texts));
    const lines = parse(`--- a/f\n+++ b/f\n@@ -5,12 +8,12 @@\n${rows.join("\n")}\n`);
    for (const [side, otherSign, start] of [
      ["before", "+", 5],
      ["after", "-", 8],
    ] as const) {
      const expected = rows.filter((row) => row[0] !== otherSign);
      const found = lines.filter((line) => line[side] !== undefined);
      expect(found.map((line) => [line[side], line.text])).toEqual(
        expected.map((row, index) => [start + index, row.slice(1)]),
      );
    }
  }
});
