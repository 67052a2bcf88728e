import { signal } from "@preact/signals";
import { read } from "../api/client";
import { LiveSocket } from "../api/socket";

export type Topic =
  | "sessions"
  | "prompts"
  | "projects"
  | "accounts"
  | "profiles"
  | "hosts"
  | "mcp"
  | "personas"
  | "vault"
  | "artifacts"
  | "screenshots"
  | "library"
  | "inbox"
  | "rules"
  | "tasks"
  | "workflows"
  | "starters"
  | "pools"
  | "channels"
  | "history"
  | "transcripts"
  | "usage"
  | "budgets"
  | "settings"
  | "review"
  | "commits"
  | "quota"
  | "outside"
  | "search"
  | "scan";

export type ListName = "sessions" | "prompts" | "approvals" | "wall";

/** The rows that are new or differ, and the keys of the whole list in its order. */
interface ListChange<Row> {
  rows: Row[];
  order: number[];
}

type ServerEvent =
  | { type: "hello" }
  | { type: "changed"; topics: Topic[] }
  | ({ type: "list"; id: number } & ListChange<never>);

interface Subscription {
  topics: Topic[];
  refresh(): void;
}

const subscriptions = new Set<Subscription>();
const followers = new Map<number, (change: ListChange<never>) => void>();
let lastFollowId = 0;
let socket: LiveSocket<ServerEvent> | undefined;

export const offline = signal(false);

/** Calls `refresh` when one of the topics changes, and after every reconnection. */
export function subscribe(topics: Topic[], refresh: () => void): () => void {
  const subscription = { topics, refresh };
  subscriptions.add(subscription);
  return () => subscriptions.delete(subscription);
}

/** Has the server push a list, until the result is called or the socket drops. */
export function followList<Row>(
  list: ListName,
  session: number | undefined,
  onChange: (change: ListChange<Row>) => void,
): () => void {
  const id = ++lastFollowId;
  followers.set(id, onChange);
  socket?.send({ type: "follow", id, list, session });
  return () => {
    if (followers.delete(id)) socket?.send({ type: "unfollow", id });
  };
}

export function listenForChanges(): void {
  socket = new LiveSocket<ServerEvent>("/ws/events", {
    onMessage(event) {
      offline.value = false;
      if (event.type === "list") return followers.get(event.id)?.(event);
      for (const { topics, refresh } of subscriptions) {
        const changed =
          event.type === "changed" && event.topics.some((one) => topics.includes(one));
        if (changed || event.type === "hello") refresh();
      }
    },
    onDrop() {
      offline.value = true;
      // A browser hides why a handshake failed. If the login has ended, this leads to the form.
      read("/projects").catch(() => {});
    },
  });
}
