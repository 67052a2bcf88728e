import { effect, signal } from "@preact/signals";
import type { Card, Session } from "../api/types";
import { bootstrap } from "../bootstrap";
import { cards, sessionById, sessions } from "../state/collections";
import { isLookingAt } from "./presence";
import { ENDINGS, unreadSessions } from "./unread";
import { shownCards } from "./waiting";

const STORAGE_KEY = `commander.alerts.${bootstrap.me.username}`;
const TURNS_KEY = `commander.alerts-on-turns.${bootstrap.me.username}`;
/** Time for a tab that shows the session to mark its turn as read. */
const GRACE_MS = 1000;

export const canAlert = "Notification" in window && isSecureContext;
export const alertsOn = signal(isWanted());
export const alertsCoverTurns = signal(coversTurns());

function coversTurns(): boolean {
  return localStorage.getItem(TURNS_KEY) !== "off";
}

export function setAlertsCoverTurns(wanted: boolean): void {
  localStorage.setItem(TURNS_KEY, wanted ? "on" : "off");
  alertsCoverTurns.value = wanted;
}

function isWanted(): boolean {
  return (
    canAlert && Notification.permission === "granted" && localStorage.getItem(STORAGE_KEY) === "on"
  );
}

/** Resolves to whether the browser let it be so. */
export async function setAlerts(wanted: boolean): Promise<boolean> {
  if (wanted) await Notification.requestPermission();
  localStorage.setItem(STORAGE_KEY, wanted ? "on" : "off");
  alertsOn.value = isWanted();
  return alertsOn.value === wanted;
}

/** Shows a browser notification for each card that arrives, and closes it when the card goes. */
export function alertOnNewCards(open: (card: Card) => void): () => void {
  let known: Map<number, Notification | undefined> | undefined;
  return effect(() => {
    const pending = cards.data.value;
    if (!pending) return;
    known ??= new Map(pending.map(({ id }) => [id, undefined]));
    for (const [id, notification] of known) {
      if (pending.some((card) => card.id === id)) continue;
      notification?.close();
      known.delete(id);
    }
    for (const card of shownCards.value) {
      if (!known.has(card.id)) known.set(card.id, alertOnCard(card, open));
    }
  });
}

/** Shows one for each turn that becomes unread, and closes it when the turn is read. */
export function alertOnFinishedTurns(open: (session: Session) => void): () => void {
  const shown = new Map<number, Notification | undefined>();
  let known: Set<number | undefined> | undefined;
  const unreadWith = (turnId: number) =>
    unreadSessions.value.find(({ last_turn }) => last_turn?.id === turnId);

  function alertOn(turnId: number) {
    const session = unreadWith(turnId);
    if (!session?.last_turn || !coversTurns() || isLookingAt(session.id)) return;
    const { outcome, answer, error } = session.last_turn;
    const options = { body: error ?? answer, tag: `commander-turn-${turnId}` };
    shown.set(
      turnId,
      alert(`${session.title}: ${ENDINGS[outcome]}`, options, () => open(session)),
    );
  }

  return effect(() => {
    const unread = sessions.data.value?.filter((session) => session.unread);
    if (!unread) return;
    known ??= new Set(unread.map(({ last_turn }) => last_turn?.id));
    for (const [turnId, notification] of shown) {
      if (unreadWith(turnId)) continue;
      notification?.close();
      shown.delete(turnId);
    }
    // One that has a card, or that the filter hides, is known from now on too, and never announced.
    for (const { last_turn } of unread) {
      if (!last_turn || known.has(last_turn.id)) continue;
      known.add(last_turn.id);
      if (unreadWith(last_turn.id)) setTimeout(() => alertOn(last_turn.id), GRACE_MS);
    }
  });
}

function alertOnCard(card: Card, open: (card: Card) => void): Notification | undefined {
  if (!card.is_mine || isLookingAt(card.session_id)) return undefined;
  const session = sessionById(card.session_id);
  const title = session ? `${session.title}: ${card.title}` : card.title;
  return alert(title, { body: card.summary, tag: `commander-card-${card.id}` }, () => open(card));
}

/** Several tabs that give the same `tag` show it once. */
function alert(title: string, options: NotificationOptions, open: () => void) {
  if (!isWanted()) return undefined;
  try {
    const notification = new Notification(title, options);
    notification.onclick = () => {
      window.focus();
      open();
    };
    return notification;
  } catch {
    return undefined; // phones allow only a service worker to notify
  }
}
