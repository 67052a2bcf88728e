import { sessionById } from "../state/collections";
import { remembered } from "../state/remembered";

export const FEWEST_PANES = 2;
export const MOST_PANES = 4;
export const EMPTY = 0;

export const ARRANGEMENTS = [
  { id: "columns", name: "Columns" },
  { id: "rows", name: "Rows" },
  { id: "grid", name: "Grid" },
];

interface Layout {
  /** The session in each pane, or `EMPTY`. */
  panes: number[];
  arrangement: string;
}

/** Two to four panes, with no session in two of them. */
function validPanes(panes: unknown[]): number[] {
  const count = Math.min(Math.max(panes.length, FEWEST_PANES), MOST_PANES);
  return Array.from({ length: count }, (_, place) => {
    const id = panes[place];
    return Number.isSafeInteger(id) && panes.indexOf(id) === place ? Number(id) : EMPTY;
  });
}

export const layout = remembered<Layout>("split.v1", ({ panes, arrangement }) => ({
  panes: validPanes(Array.isArray(panes) ? panes : []),
  arrangement: ARRANGEMENTS.find(({ id }) => id === arrangement)?.id ?? "grid",
}));

export function setPanes(panes: number[]): void {
  layout.value = { ...layout.value, panes: validPanes(panes) };
}

/** Puts a session in a pane. If another pane has it, the two change places. */
export function fillPane(place: number, sessionId: number): void {
  const { panes } = layout.value;
  const displaced = panes[place] ?? EMPTY;
  const swapped = panes.map((id) => (id !== EMPTY && id === sessionId ? displaced : id));
  swapped[place] = sessionId;
  setPanes(swapped);
}

/** Shows a session in the first free pane, or a new one, or else in place of the last. */
export function addPane(sessionId: number): void {
  const { panes } = layout.value;
  if (panes.includes(sessionId)) return;
  const free = panes.findIndex((id) => !sessionById(id));
  fillPane(free < 0 ? Math.min(panes.length, MOST_PANES - 1) : free, sessionId);
}
