import type { Terminal } from "@xterm/xterm";
import { copyText } from "../ui/clipboard";
import { IS_APPLE, keyOf } from "../ui/keys";

const NEWLINE_WITHOUT_SENDING = "\x1b\r";

/** Shift+Enter, copy and paste. Every other key is the program's. */
export function bindKeys(terminal: Terminal): void {
  // Returning false keeps a key from xterm.js, and leaves it to the browser.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.type !== "keydown" || event.isComposing || event.altKey) return true;
    // With nothing to type into, Tab must still be able to leave.
    if (terminal.options.disableStdin && event.key === "Tab") return false;

    if (event.key === "Enter" && event.shiftKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      terminal.input(NEWLINE_WITHOUT_SENDING);
      return false;
    }
    // On a Mac, Cmd+C and Cmd+V already work, and Ctrl+C always interrupts.
    if (!event.ctrlKey || (IS_APPLE && !event.shiftKey)) return true;

    const letter = keyOf(event);
    if (letter === "c" && (event.shiftKey || terminal.hasSelection())) {
      event.preventDefault();
      copySelection(terminal);
      return false;
    }
    return letter !== "v";
  });
}

function copySelection(terminal: Terminal): void {
  // Unlike the clipboard API, this also works over plain HTTP. xterm.js supplies the text.
  if (terminal.hasSelection()) document.execCommand("copy");
  // So that the next Ctrl+C interrupts.
  terminal.clearSelection();
}

/** OSC 52, which the CLI copies with. A program may write to the clipboard, but never read it. */
export function allowClipboardWrites(terminal: Terminal): void {
  terminal.parser.registerOscHandler(52, (data) => {
    const encoded = data.slice(data.indexOf(";") + 1);
    // Everyone who watches gets the sequence; it is meant for the one who is at the keyboard.
    const atKeyboard = document.hasFocus() && document.activeElement === terminal.textarea;
    if (atKeyboard && !terminal.options.disableStdin) {
      const text = decodeBase64(encoded);
      if (text) copyText(text);
    }
    return true;
  });
}

/** Empty for anything else, such as the `?` that asks to read. */
function decodeBase64(encoded: string): string {
  try {
    const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
    return new TextDecoder().decode(bytes);
  } catch {
    return "";
  }
}
