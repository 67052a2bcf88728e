import type { Terminal } from "@xterm/xterm";
import { IS_APPLE } from "../ui/keys";

/** xterm.js ignores swipes. This turns them into scrolling, one line at a time. */
export function scrollByTouch(terminal: Terminal, host: HTMLElement): void {
  let lastY = 0;

  function start(event: TouchEvent) {
    lastY = event.touches[0]?.clientY ?? 0;
    // A touch stays with its first element, even when a redraw takes that out of the page.
    event.target?.addEventListener("touchmove", move as EventListener, { passive: true });
  }

  function move(event: TouchEvent) {
    const touch = event.touches[0];
    if (!touch || event.touches.length > 1 || !terminal.element) return;
    const lineHeight = terminal.element.clientHeight / terminal.rows;
    const lines = Math.trunc((lastY - touch.clientY) / lineHeight);
    lastY -= lines * lineHeight;
    scroll(terminal, lines, touch);
  }

  host.addEventListener("touchstart", start, { passive: true });
}

function scroll(terminal: Terminal, lines: number, { clientX, clientY }: Touch): void {
  if (terminal.buffer.active.type === "normal" && terminal.modes.mouseTrackingMode === "none") {
    terminal.scrollLines(lines);
    return;
  }
  // A full-screen program scrolls itself, and xterm.js knows how to tell it about a wheel.
  const notch = {
    deltaY: Math.sign(lines),
    deltaMode: WheelEvent.DOM_DELTA_LINE,
    clientX,
    clientY,
  };
  for (let sent = 0; sent < Math.abs(lines); sent++) {
    terminal.element?.dispatchEvent(new WheelEvent("wheel", notch));
  }
}

/** A program that tracks the mouse does its own selecting, but never hears from a watcher. */
export function selectWhileWatching(terminal: Terminal, host: HTMLElement): void {
  function forceSelection(event: MouseEvent) {
    const swallowed = terminal.options.disableStdin && terminal.modes.mouseTrackingMode !== "none";
    if (!swallowed || !event.isTrusted || event.button !== 0) return;
    event.stopPropagation();
    event.preventDefault();
    terminal.focus();
    const { clientX, clientY, detail } = event;
    const modifier = IS_APPLE ? { altKey: true } : { shiftKey: true };
    const forced = { clientX, clientY, detail, bubbles: true, ...modifier };
    event.target?.dispatchEvent(new MouseEvent("mousedown", forced));
  }

  host.addEventListener("mousedown", forceSelection, { capture: true });
}
