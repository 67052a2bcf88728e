import type { Session } from "../api/types";

export function isRunning(session: Session): boolean {
  return session.status === "running";
}

export function isWaiting(session: Session): boolean {
  return isRunning(session) && session.activity === "waiting";
}

export function isShell(session: Session): boolean {
  return session.mode === "shell";
}

/** The conversation that a resume goes on with, if there is one. */
export function conversationOf(session: Session): string | undefined {
  const isAgent = session.status !== "new" && !isShell(session);
  return (isAgent && session.claude_session_id) || undefined;
}

/** Pinned sessions, running ones, then the rest, each newest first. Rows do not move as activity changes. */
export function runningFirst(left: Session, right: Session): number {
  return (
    Number(right.pinned) - Number(left.pinned) ||
    Number(isRunning(right)) - Number(isRunning(left)) ||
    right.id - left.id
  );
}

/** Who is in the terminal. */
export function agentName(session: Session): string {
  return isShell(session) ? "Shell" : (session.persona?.name ?? "Claude Code");
}

export const STATE_LABELS = {
  new: "Not started",
  preparing: "Preparing",
  starting: "Starting",
  working: "Working",
  waiting: "Waiting",
  idle: "Idle",
  done: "Done",
  "turn-failed": "Turn failed",
  interrupted: "Interrupted",
  running: "Running",
  unreachable: "Unreachable",
  stopped: "Stopped",
  failed: "Failed",
  parked: "Parked",
};

const STATE_AFTER_TURN = {
  done: "idle",
  failed: "turn-failed",
  interrupted: "interrupted",
} as const;

/** Status, activity and the last turn's outcome, folded into the one state that the console shows. */
export function displayState(session: Session): keyof typeof STATE_LABELS {
  if (session.preparing) return "preparing";
  if (!session.reachable) return "unreachable";
  if (isRunning(session)) {
    if (isShell(session) || !session.activity) return "running";
    if (session.activity !== "idle") return session.activity;
    if (session.unread && session.last_turn?.outcome === "done") return "done";
    return STATE_AFTER_TURN[session.last_turn?.outcome ?? "done"];
  }
  const hasFailed = session.status === "stopped" && (session.exit_code || session.interrupted);
  return hasFailed ? "failed" : session.status;
}
