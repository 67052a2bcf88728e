/** Where keys are meant for something: a field, or the buttons of a form, dialog or menu. */
const IN_USE = "input, textarea, select, [contenteditable], form, dialog, aside.queue, [popover]";

/**
 * Moves the focus for a reason other than a click or a key, such as a page or a terminal becoming
 * ready. It never takes the focus from a field, since the next key would land in the wrong place.
 */
export function offerFocus(target: { focus(): void } | null | undefined): void {
  if (!document.activeElement?.closest(IN_USE)) target?.focus();
}
