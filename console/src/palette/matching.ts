import type { Entry } from "./entries";

export interface Group {
  title: string;
  entries: Entry[];
}

const GROUP_SIZE = 8;

function folded(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Lower is better. Every word must be somewhere in the entry. */
function rank({ label, detail = "" }: Entry, query: string): number {
  const [name, words] = [folded(label), query.split(/\s+/)];
  if (name.startsWith(query)) return 0;
  if (words.every((word) => name.includes(word))) return 1;
  const everything = `${name} ${folded(detail)}`;
  return words.every((word) => everything.includes(word)) ? 2 : Number.POSITIVE_INFINITY;
}

/** The best few of each group, and the group with the best match first. */
export function matching(groups: Group[], typed: string): Group[] {
  const query = folded(typed.trim());
  return groups
    .map(({ title, entries }) => {
      const found = entries
        .map((entry) => ({ entry, rank: rank(entry, query) }))
        .filter(({ rank }) => Number.isFinite(rank))
        .sort((left, right) => left.rank - right.rank)
        .slice(0, GROUP_SIZE);
      return { title, entries: found.map(({ entry }) => entry), best: found[0]?.rank ?? 0 };
    })
    .filter(({ entries }) => entries.length > 0)
    .sort((left, right) => left.best - right.best);
}
