import { request } from "../api/client";
import { subscribe } from "../state/events";

const STORAGE_KEY = "commander.looking-at";
const REPEAT_MS = 15_000;
const LASTS_MS = 40_000;
const WINDOW = Math.random().toString(36).slice(2);

/** Whether any tab of this browser has the session in front of its user. */
export function isLookingAt(sessionId: number | null): boolean {
  const seen = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
  return seen.sessionId === sessionId && seen.until > Date.now();
}

function report(sessionId: number | null): void {
  const seen = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}");
  if (sessionId !== null) {
    const until = Date.now() + LASTS_MS;
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ sessionId, until, window: WINDOW }));
  } else if (seen.window === WINDOW) {
    localStorage.removeItem(STORAGE_KEY);
  }
  // In order, or leaving one session could overtake arriving at the next.
  sending = sending
    .then(() =>
      request("POST", "/notifications/presence", {
        body: { window: WINDOW, session_id: sessionId },
      }),
    )
    .catch(() => {});
}

let sending: Promise<unknown> = Promise.resolve();

/** Mutes the session's notifications while this window has the focus, until the result is called. */
export function watchOver(sessionId: number): () => void {
  const isFocused = () => document.visibilityState === "visible" && document.hasFocus();
  const update = () => report(isFocused() ? sessionId : null);
  const listening = new AbortController();
  for (const event of ["focus", "blur", "visibilitychange"]) {
    window.addEventListener(event, update, { signal: listening.signal });
  }
  const timer = setInterval(() => isFocused() && update(), REPEAT_MS);
  const unsubscribe = subscribe([], update); // a restarted server has forgotten
  update();
  return () => {
    listening.abort();
    clearInterval(timer);
    unsubscribe();
    report(null);
  };
}
