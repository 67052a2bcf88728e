import { expect, test } from "vitest";
import { keptInPlace, sortedAround } from "../src/wall/order";

const tiles = (digits: string) => [...digits].map((digit) => ({ id: Number(digit) }));
const digits = (order: { id: number }[]) => order.map(({ id }) => id).join("");

test.each([
  ["123", "321", "", "321"],
  ["123", "312", "1", "132"],
  ["1234", "4321", "13", "1432"],
  ["123", "9123", "2", "9213"],
  ["123", "3", "3", "123"],
  ["123", "13", "2", "123"],
  ["123", "13", "", "13"],
])("from %s to %s, with %j held, is %s", (before, wanted, held, expected) => {
  expect(digits(sortedAround(tiles(before), tiles(wanted), [...held].map(Number)))).toBe(expected);
});

test("while the wall is in use, a new tile goes last and one that has gone stays", () => {
  expect(digits(keptInPlace(tiles("123"), tiles("931")))).toBe("1239");
});
