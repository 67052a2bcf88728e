import { writesSent } from "../api/client";

/**
 * Makes a double click on a button one action, until the returned function is called.
 *
 * The second click is dropped if the first one wrote something, or if something else has moved under
 * the pointer. A button such as Undo can still be pressed quickly.
 */
export function ignoreDoubleClicks(): () => void {
  let first: { button: Element; writes: number } | undefined;

  function onClick(event: MouseEvent) {
    const button = (event.target as Element).closest("button");
    if (event.detail === 1) first = button ? { button, writes: writesSent() } : undefined;
    if (event.detail < 2 || !first) return;
    if (button !== first.button || writesSent() !== first.writes) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }

  addEventListener("click", onClick, true);
  return () => removeEventListener("click", onClick, true);
}
