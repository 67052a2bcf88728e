interface Tile {
  id: number;
}

/** The tiles where they were, with their current data, and then the new ones. One that has gone stays. */
export function unmoved<T extends Tile>(before: T[], wanted: T[]): T[] {
  const fresh = new Map(wanted.map((tile) => [tile.id, tile]));
  const known = new Set(before.map(({ id }) => id));
  return [
    ...before.map((tile) => fresh.get(tile.id) ?? tile),
    ...wanted.filter(({ id }) => !known.has(id)),
  ];
}

/** The wanted order, around the held tiles. Those keep their places, so a gap before one stays filled. */
export function around<T extends Tile>(before: T[], wanted: T[], held: number[]): T[] {
  const places = unmoved(before, wanted).slice(0, before.length);
  const pinned = places.filter(({ id }) => held.includes(id));
  const order = wanted.filter((tile) => !pinned.includes(tile));
  const gone = places.filter((tile) => !wanted.includes(tile) && !pinned.includes(tile));
  for (const tile of pinned) {
    const place = places.indexOf(tile);
    order.push(...gone.splice(0, Math.max(place - order.length, 0)));
    order.splice(place, 0, tile);
  }
  return order;
}
