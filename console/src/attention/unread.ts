import { computed, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { sessions } from "../state/collections";
import { offline } from "../state/events";
import { shownSessions } from "./mine";
import { need, waitingCount, waitingSessions } from "./waiting";

export const ENDINGS = { done: "Finished", failed: "Failed", interrupted: "Interrupted" };

const isTabVisible = signal(document.visibilityState === "visible");
document.addEventListener("visibilitychange", () => {
  isTabVisible.value = document.visibilityState === "visible";
});

/** A failed turn that holds the queue has a card, which may arrive a moment after the turn. */
function isLeftToCard({ status, last_turn, queue_paused }: Session): boolean {
  return status === "running" && last_turn?.outcome === "failed" && Boolean(queue_paused);
}

/** The unread sessions that have no card, in the order in which they finished. */
export const unreadSessions = computed(() =>
  shownSessions.value
    .filter((session) => session.unread && !need(session) && !isLeftToCard(session))
    .sort((left, right) => (left.last_turn?.id ?? 0) - (right.last_turn?.id ?? 0)),
);

/** What the tab's title counts. */
export const attentionCount = computed(() => waitingCount.value + unreadSessions.value.length);

/** Goes round the waiting sessions and then the unread ones, so that repeating it visits each. */
export function nextToSee(currentId?: number): Session | undefined {
  const round = [...waitingSessions.value, ...unreadSessions.value];
  return round[(round.findIndex(({ id }) => id === currentId) + 1) % round.length];
}

function reportRead(id: number, turnId: number) {
  return request("POST", "/sessions/{id}/read", { path: { id }, body: { turn_id: turnId } });
}

/** Marks the turn that was shown. A later one stays unread. */
export async function markRead(sessionId: number, turnId: number): Promise<void> {
  await reportRead(sessionId, turnId);
  await sessions.refresh();
}

/** Marks each turn of a session that is on screen as read, while the tab is visible. */
export function useReadWhenSeen(session: Session, isShown = true): void {
  const isSeen = session.unread && isShown && isTabVisible.value && !offline.value;
  const turnId = isSeen ? session.last_turn?.id : undefined;
  useEffect(() => {
    // The server pushes the change. If this fails it stays unread, and says so.
    if (turnId) reportRead(session.id, turnId).catch(() => {});
  }, [session.id, turnId]);
}
