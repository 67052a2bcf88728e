import { computed } from "@preact/signals";
import type { Card, Session } from "../api/types";
import { isWaiting } from "../session/state";
import { cards } from "../state/collections";
import { onlyMine, shownSessions } from "./mine";

/** The cards that the "mine" filter lets through. One whose session has not loaded yet waits for it. */
export const shownCards = computed(() => {
  const ids = new Set(shownSessions.value.map(({ id }) => id));
  return (cards.data.value ?? []).filter(({ session_id, is_mine }) =>
    session_id ? ids.has(session_id) : is_mine || !onlyMine.value,
  );
});

/** A notice only tells of something: all that it offers is to follow a link, or to dismiss it. */
export function isNotice({ actions }: Card): boolean {
  const decisions = actions.filter(({ link }) => !link);
  return decisions.length === 1 && decisions[0]?.id === "dismiss";
}

export const shownNotices = computed(() => shownCards.value.filter(isNotice));
export const cardsToAnswer = computed(() => shownCards.value.filter((card) => !isNotice(card)));

/** A budget's card has no session of its own, and holds all that the budget has paused. */
export function isAbout(card: Card, sessionId: number): boolean {
  return card.session_id === sessionId || card.held_ids.includes(sessionId);
}

function oldestCard(session: Session) {
  return cards.data.value?.find((card) => isAbout(card, session.id) && !isNotice(card));
}

/** Why a session needs a person, and since when. */
export function need(session: Session): { why: string; since: string } | undefined {
  const card = oldestCard(session);
  if (card?.kind === "failed_turn")
    return { why: card.summary || card.title, since: card.created_at };
  if (card && card.kind !== "dialog") return { why: card.title, since: card.created_at };
  if (!isWaiting(session)) return undefined;
  return { why: session.waiting_for ?? "", since: session.activity_since ?? session.created_at };
}

/** Longest wait first. */
export const waitingSessions = computed(() => {
  const since = (session: Session) => Date.parse(need(session)?.since ?? "");
  return shownSessions.value.filter(need).sort((left, right) => since(left) - since(right));
});

/** Each waiting session counts once, and so does each card that is about none. */
export const waitingCount = computed(
  () =>
    waitingSessions.value.length +
    cardsToAnswer.value.filter((card) => !card.session_id && !card.holds).length,
);
