import { computed } from "@preact/signals";
import type { Session } from "../api/types";
import { shownSessions } from "../attention/mine";
import { need } from "../attention/waiting";
import { displayState, isRunning, isShell } from "../session/state";

const CRASH_SHOWS_MS = 24 * 60 * 60 * 1000;

function hasCrashed(session: Session): boolean {
  const isRecent = Date.now() - Date.parse(session.stopped_at ?? "") < CRASH_SHOWS_MS;
  return displayState(session) === "failed" && !isShell(session) && isRecent;
}

function isOnWall(session: Session): boolean {
  if (need(session)) return true;
  if (session.archived) return false;
  return isRunning(session) || session.preparing || session.unread || hasCrashed(session);
}

/** What a session wants of a person: an answer, to have its result read, or nothing. */
export function urgency(session: Session): "blocked" | "unread" | undefined {
  if (need(session)) return "blocked";
  return session.unread ? "unread" : undefined;
}

const RANKS = { blocked: 0, unread: 1, none: 2 };

function waitingSince(session: Session): number {
  const since = need(session)?.since ?? (session.unread && session.last_turn?.ended_at);
  return since ? Date.parse(since) : 0;
}

/** Those that need a person come first, longest wait on top. The rest stay put as their activity changes. */
function neediestFirst(left: Session, right: Session): number {
  return (
    RANKS[urgency(left) ?? "none"] - RANKS[urgency(right) ?? "none"] ||
    waitingSince(left) - waitingSince(right) ||
    Number(right.pinned) - Number(left.pinned) ||
    right.id - left.id
  );
}

export const wallSessions = computed(() =>
  shownSessions.value.filter(isOnWall).sort(neediestFirst),
);
