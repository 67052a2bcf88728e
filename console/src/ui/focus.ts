/** Where keys are meant for something: a field, or the buttons of a form, dialog or menu. */
const IN_USE = "input, textarea, select, [contenteditable], form, dialog, aside.queue, [popover]";
/** It is on the frame, so that the sidebar can show its keys. */
const HOLDS = "data-holds-focus";

/**
 * Moves the focus for a reason other than a click or a key, such as a page or a terminal becoming
 * ready. It never takes the focus from a field, since the next key would land in the wrong place.
 */
export function offerFocus(target: { focus(): void } | null | undefined): void {
  const active = document.activeElement;
  if (!active?.closest(IN_USE) && !active?.parentElement?.hasAttribute(HOLDS)) target?.focus();
}

/** Keeps the keyboard on the page, so that a second shortcut is not typed into the terminal that opens. */
export function holdFocus(): void {
  const page = document.querySelector("main");
  page?.focus({ preventScroll: true });
  page?.parentElement?.setAttribute(HOLDS, "");
  page?.addEventListener("blur", releaseFocus, { once: true });
}

export function releaseFocus(): void {
  document.querySelector("main")?.parentElement?.removeAttribute(HOLDS);
}
