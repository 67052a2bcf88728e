import type { Spot } from "../conversation/feed";

export function conversationPath(id: string, spot: Spot = {}): string {
  const query = new URLSearchParams(Object.entries(spot).filter(([, value]) => value));
  return `/history/${id}${query.size ? `?${query}` : ""}`;
}
