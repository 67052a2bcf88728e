interface Tile {
  id: number;
}

/** The tiles where they were, with their current data, and then the new ones. One that has gone stays. */
export function keptInPlace<T extends Tile>(before: T[], wanted: T[]): T[] {
  const fresh = new Map(wanted.map((tile) => [tile.id, tile]));
  const known = new Set(before.map(({ id }) => id));
  return [
    ...before.map((tile) => fresh.get(tile.id) ?? tile),
    ...wanted.filter(({ id }) => !known.has(id)),
  ];
}

/** The wanted order, around the held tiles. Those keep their places, so a gap before one stays filled. */
export function sortedAround<T extends Tile>(before: T[], wanted: T[], held: number[]): T[] {
  const places = keptInPlace(before, wanted).slice(0, before.length);
  const heldTiles = places.filter(({ id }) => held.includes(id));
  const order = wanted.filter((tile) => !heldTiles.includes(tile));
  const gone = places.filter((tile) => !wanted.includes(tile) && !heldTiles.includes(tile));
  for (const tile of heldTiles) {
    const place = places.indexOf(tile);
    order.push(...gone.splice(0, Math.max(place - order.length, 0)));
    order.splice(place, 0, tile);
  }
  return order;
}
