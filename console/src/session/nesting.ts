import type { Session } from "../api/types";

type Member = Pick<Session, "id" | "parent_id">;

export interface Nested<Row> {
  session: Row;
  root: Row;
  depth: number;
}

/** Each session, then its children, oldest first. One that stands alone, or lacks its parent, stays put. */
export function nested<Row extends Member>(
  rows: Row[],
  standsAlone: (row: Row) => unknown = () => false,
): Nested<Row>[] {
  const ids = new Set(rows.map(({ id }) => id));
  const isRoot = (row: Row) => !ids.has(row.parent_id ?? 0) || standsAlone(row);
  const children = rows.filter((row) => !isRoot(row)).toSorted((left, right) => left.id - right.id);
  const withChildren = (session: Row, root: Row, depth: number): Nested<Row>[] => [
    { session, root, depth },
    ...children
      .filter(({ parent_id }) => parent_id === session.id)
      .flatMap((child) => withChildren(child, root, depth + 1)),
  ];
  return rows.filter(isRoot).flatMap((row) => withChildren(row, row, 0));
}

/** The chosen sessions and their ancestors, in the order of `rows`. */
export function withAncestors<Row extends Member>(chosen: Row[], rows: Row[]): Row[] {
  const parents = new Map(rows.map((row) => [row.id, row.parent_id]));
  const ids = new Set(chosen.map(({ id }) => id));
  for (const id of ids) ids.add(parents.get(id) ?? id);
  return rows.filter(({ id }) => ids.has(id));
}
