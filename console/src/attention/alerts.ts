import { effect, signal } from "@preact/signals";
import type { Card } from "../api/types";
import { bootstrap } from "../bootstrap";
import { cards, sessionById } from "../state/collections";
import { isLookingAt } from "./presence";
import { shownCards } from "./waiting";

const STORAGE_KEY = `commander.alerts.${bootstrap.me.username}`;

export const canAlert = "Notification" in window && isSecureContext;
export const alertsOn = signal(isWanted());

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
      if (!known.has(card.id)) known.set(card.id, alert(card, open));
    }
  });
}

function alert(card: Card, open: (card: Card) => void): Notification | undefined {
  if (!isWanted() || isLookingAt(card.session_id)) return undefined;
  const session = sessionById(card.session_id);
  try {
    const notification = new Notification(
      session ? `${session.title}: ${card.title}` : card.title,
      {
        body: card.summary,
        tag: `commander-card-${card.id}`, // so that several tabs show it once
      },
    );
    notification.onclick = () => {
      window.focus();
      open(card);
    };
    return notification;
  } catch {
    return undefined; // phones allow only a service worker to notify
  }
}
