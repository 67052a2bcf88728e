import "./terminal.css";
import { useEffect, useRef } from "preact/hooks";
import type { TerminalConnection } from "./connection";
import { loadTerminalFont, openEmulator, redrawWhenFontsLoad } from "./emulator";
import { allowClipboardWrites, bindKeys } from "./keyboard";
import { scrollByTouch, selectWhileWatching } from "./pointer";

const RESIZE_SETTLE_MS = 80;

export function TerminalView({ connection }: { connection: TerminalConnection }) {
  const host = useRef<HTMLDivElement>(null);

  useEffect(() => {
    let unmount: (() => void) | undefined;
    let wanted = true;
    loadTerminalFont().then(() => {
      if (wanted && host.current) unmount = mount(host.current, connection);
    });
    return () => {
      wanted = false;
      unmount?.();
    };
  }, [connection]);

  return (
    <section class="terminal-view" aria-label="Terminal" data-live={connection.canType.value}>
      <div class="terminal-host" ref={host} />
    </section>
  );
}

function mount(host: HTMLElement, connection: TerminalConnection): () => void {
  const terminal = openEmulator(host);
  bindKeys(terminal);
  allowClipboardWrites(terminal);
  scrollByTouch(terminal, host);
  selectWhileWatching(terminal, host);
  const stopRedrawing = redrawWhenFontsLoad(terminal);
  connection.attach(terminal);

  host.addEventListener("click", () => {
    // A new size redraws the screen, which would drop the selection.
    if (!terminal.hasSelection()) connection.claim();
  });

  // xterm.js would pass on a control sequence in the clipboard as it is.
  const paste = (event: ClipboardEvent) => {
    event.preventDefault();
    event.stopPropagation();
    connection.paste(event.clipboardData?.getData("text/plain") ?? "");
  };
  host.addEventListener("paste", paste, { capture: true });

  let settleTimer: number | undefined;
  const observer = new ResizeObserver(() => {
    clearTimeout(settleTimer);
    settleTimer = setTimeout(() => connection.windowResized(), RESIZE_SETTLE_MS);
  });
  observer.observe(host);

  return () => {
    stopRedrawing();
    clearTimeout(settleTimer);
    observer.disconnect();
    connection.detach();
    terminal.dispose();
  };
}
