import type { Card } from "../api/types";

/** Cards that ask the same. It is never empty, and its oldest card is first. */
export type Group = [Card, ...Card[]];

/** What names a card's group for as long as any of its cards is left. */
export function groupKey(card: Card): string {
  return card.group || `card-${card.id}`;
}

/** Puts identical requests together, each group where its oldest card was. */
export function groupCards(cards: readonly Card[]): Group[] {
  const groups = new Map<string, Group>();
  for (const card of cards) {
    const group = groups.get(groupKey(card));
    if (group) group.push(card);
    else groups.set(groupKey(card), [card]);
  }
  return [...groups.values()];
}

/** Changes whenever one of these cards comes or goes, and so whenever what is below them moves. */
export function idsOf(cards: readonly Card[]): string {
  return cards.map(({ id }) => id).join(" ");
}
