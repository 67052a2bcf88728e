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

type ServerEvent = { type: "hello" } | { type: "changed"; topics: Topic[] };

interface Subscription {
  topics: Topic[];
  refresh(): void;
}

const subscriptions = new Set<Subscription>();

export const offline = signal(false);

/** Calls `refresh` when one of the topics changes, and after every reconnection. */
export function subscribe(topics: Topic[], refresh: () => void): () => void {
  const subscription = { topics, refresh };
  subscriptions.add(subscription);
  return () => subscriptions.delete(subscription);
}

export function listenForChanges(): void {
  new LiveSocket<ServerEvent>("/ws/events", {
    onMessage(event) {
      offline.value = false;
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
