/** Keys that press a button of the top card. None may hit a card that its user has not had time to see. */

export const CARD = "[data-card]";
export const TURN = "[data-turn]";

const LOOK_MS = 100;
const SEEN_MS = 600;
const TYPING_MS = 700;

const sightings = new Map<string, { identity: string; since: number }>();
let typedIn: Element | null = null;
let typedAt = Number.NEGATIVE_INFINITY;

/** The one that has the focus, or else the page's first. */
function top(kind: string): HTMLElement | null {
  const focused = document.activeElement?.closest("main article, [data-tile]");
  const own = focused?.matches(kind) ? focused : focused?.querySelector(kind);
  return (own ?? document.querySelector(`main ${kind}`)) as HTMLElement | null;
}

/** Whether all of it is on the screen, or the end of a tall one. */
function isInView(element: Element): boolean {
  const { top: start, bottom, height } = element.getBoundingClientRect();
  // A tile scrolls, and may hide the end of a long command.
  const scroller = element.closest(".agent-tile-body")?.getBoundingClientRect();
  if (scroller && bottom > scroller.bottom + 1) return false;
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

/** Letters that follow other typing are no answers. */
export function noteTyping(): void {
  typedAt = performance.now();
}

/**
 * Whether a key was meant for a field that has just vanished, as when someone else answers its card.
 * As a shortcut it could open a terminal, which would take the rest of the sentence and its Enter.
 */
export function isStrayLetter(event: KeyboardEvent, isTyping: boolean): boolean {
  if (["Enter", "Escape"].includes(event.key)) typedIn = null;
  if (event.key.length > 1 || event.ctrlKey || event.metaKey) return false;
  if (isTyping) typedIn = document.activeElement;
  else if (performance.now() - typedAt >= TYPING_MS) typedIn = null;
  return typedIn?.isConnected === false;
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
