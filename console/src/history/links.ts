import type { Spot } from "../conversation/ConversationView";

export function conversationPath(id: string, { agent, message }: Spot = {}): string {
  const query = new URLSearchParams({ ...(agent && { agent }), ...(message && { message }) });
  return `/history/${id}${query.size ? `?${query}` : ""}`;
}
