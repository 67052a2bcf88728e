import { list, read } from "../api/client";
import type { Card, Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { LiveList } from "./liveList";
import { Resource } from "./resource";

const RECENT_SESSIONS = 50;
let includedId = 0;

/** The sessions at hand: running, pinned or lately stopped. Older ones are searched or paged. */
export const sessions = new LiveList<Session>({
  name: "sessions",
  load: () => list("/sessions", { query: { recent: RECENT_SESSIONS, include: includedId } }),
  key: ({ id }) => id,
  session: () => includedId || undefined,
});

export function sessionById(id?: number | null): Session | undefined {
  return sessions.data.value?.find((session) => session.id === id);
}

/** Keeps one more session among `sessions`, however old it is. */
export function includeSession(id: number): Promise<void> {
  includedId = id;
  return sessions.refresh();
}

export const cards = new LiveList<Card>({
  name: "approvals",
  load: () => list("/approvals", { query: { notices: true } }),
  key: ({ id }) => id,
});
export const ruleOffers = new Resource(() => list("/rule-offers"));
export const projects = new Resource(() => list("/projects"));
export const accounts = new Resource(() => list("/accounts"));
export const outsideAgents = new Resource(() => list("/outside-agents"));
export const hosts = new Resource(() => list("/hosts"));
export const pools = new Resource(() => list("/pools"));
export const connectables = new Resource(() => list("/mcp/connections"));
export const cliStatus = new Resource(() => read("/cc/status"));
export const personas = new Resource(async () => {
  const everyPersona = await list("/personas");
  return everyPersona.filter((persona) => persona.enabled);
});

export function loadCollections(): void {
  sessions.follow();
  cards.follow();
  projects.follow(["projects", "hosts"]);
  if (canOperate) {
    personas.follow(["personas"]);
    accounts.follow(["accounts"]);
    ruleOffers.follow(["rules", "projects"]);
    outsideAgents.follow(["outside"]);
    hosts.follow(["hosts"]);
    pools.follow(["pools"]);
    connectables.follow(["mcp"]);
    cliStatus.follow([]);
  }
}
