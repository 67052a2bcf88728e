/** Keys that press a button of the top card. None may hit a card that its user has not had time to see. */

export const CARD = "[data-card]";
export const TURN = "[data-turn]";

const LOOK_MS = 100;
const SEEN_MS = 600;
const TYPING_MS = 700;

const sightings = new Map<string, { identity: string; since: number }>();
let typedAt = Number.NEGATIVE_INFINITY;

/** The one that has the focus, or else the page's first. */
function top(kind: string): HTMLElement | null {
  const focused = document.activeElement?.closest("main article");
  const own = focused?.matches(kind) ? focused : focused?.querySelector(kind);
  return (own ?? document.querySelector(`main ${kind}`)) as HTMLElement | null;
}

/** Whether all of it is on the screen, or the end of a tall one. */
function isInView(element: Element): boolean {
  const { top: start, bottom, height } = element.getBoundingClientRect();
  const isWhole = start >= 0 && bottom <= innerHeight;
  return (
    height > 0 && (isWhole || (height > innerHeight / 2 && bottom > 0 && bottom <= innerHeight))
  );
}

function look(): void {
  for (const kind of [CARD, TURN]) {
    const element = document.hidden ? null : top(kind);
    const identity = element?.dataset.card ?? element?.dataset.turn;
    if (!identity) sightings.delete(kind);
    else if (sightings.get(kind)?.identity !== identity) {
      sightings.set(kind, { identity, since: performance.now() });
    }
  }
}

/** Keeps track of how long each top card has been there, until the returned function is called. */
export function watchTopCards(): () => void {
  const timer = setInterval(look, LOOK_MS);
  return () => clearInterval(timer);
}

/** Someone whose field has just vanished goes on typing, and their letters are no answers. */
export function noteTyping(): void {
  typedAt = performance.now();
}

/** Presses the top card's button. A card that is out of sight, or has no such button, is only shown. */
export function answerTop(kind: string, answer: string): void {
  look();
  const card = top(kind);
  const now = performance.now();
  const sighting = sightings.get(kind);
  if (now - typedAt < TYPING_MS) noteTyping();
  else if (card && sighting && now - sighting.since >= SEEN_MS) {
    const button = card.querySelector<HTMLElement>(`[data-action="${answer}"]:enabled`);
    if (button && isInView(card)) button.click();
    else {
      card.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
      card.scrollIntoView({ block: "nearest" });
      sighting.since = now;
    }
  }
}
