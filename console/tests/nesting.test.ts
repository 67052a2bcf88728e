import { expect, test } from "vitest";
import { nested, withAncestors } from "../src/session/nesting";

const row = (id: number, parent_id: number | null = null) => ({ id, parent_id });
const rows = [row(6, 9), row(5, 2), row(4, 1), row(3), row(2, 1), row(1)];
const outline = (found: ReturnType<typeof nested>) =>
  found.map(({ session, depth }) => `${"-".repeat(depth)}${session.id}`).join(" ");

test("children follow their parent, oldest first, and an orphan keeps its place", () => {
  expect(outline(nested(rows))).toBe("6 3 1 -2 --5 -4");
});

test("a child that stands alone takes its own children along", () => {
  expect(outline(nested(rows, ({ id }) => id === 2))).toBe("6 3 2 -5 1 -4");
});

test("a chosen child brings its ancestors", () => {
  expect(withAncestors([row(5, 2)], rows).map(({ id }) => id)).toEqual([5, 2, 1]);
});
