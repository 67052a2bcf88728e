import "./composer.css";
import {
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  CornerDownLeft,
  SendHorizontal,
} from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { useDraft } from "../state/drafts";
import type { TerminalConnection } from "../terminal/connection";

const ARROWS = [
  { label: "Left", icon: ArrowLeft, final: "D" },
  { label: "Down", icon: ArrowDown, final: "B" },
  { label: "Up", icon: ArrowUp, final: "A" },
  { label: "Right", icon: ArrowRight, final: "C" },
];

/** A tap must not take the focus from the text box, or the phone's keyboard would close. */
function keepFocus(event: Event): void {
  event.preventDefault();
}

interface ComposerProps {
  connection: TerminalConnection;
  inDialog: boolean;
  /** Undefined for a shell, where the text may be a password. */
  draftName?: string;
}

/** A native text box and the keys that a phone lacks. Its height is fixed, so it never resizes the screen. */
export function Composer({ connection, inDialog, draftName }: ComposerProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const { value: text, set: setText } = useDraft(draftName, "");
  const [ctrl, setCtrl] = useState(false);
  const live = connection.canType.value;

  function press(keys: string) {
    connection.press(keys);
    setCtrl(false);
  }

  function arrow(final: string) {
    press(ctrl ? `\x1b[1;5${final}` : connection.arrowPrefix() + final);
  }

  // Phone keyboards report no key, so the letter after Ctrl is found in the changed text.
  function onInput({ currentTarget: field }: { currentTarget: HTMLTextAreaElement }) {
    const letter = field.value.charAt(field.selectionStart - 1).toUpperCase();
    if (ctrl && field.value.length === text.length + 1 && /[@-_]/.test(letter)) {
      field.value = text;
      press(String.fromCharCode(letter.charCodeAt(0) - 64));
    } else {
      setText(field.value);
      setCtrl(false);
    }
  }

  function send(event: Event) {
    event.preventDefault();
    if (!live || !text.trim()) return;
    connection.paste(text);
    // In a dialog, Enter would take the highlighted choice.
    if (!inDialog) press("\r");
    setText("");
  }

  function toggleCtrl() {
    setCtrl(!ctrl);
    if (!ctrl) box.current?.focus();
  }

  return (
    <form class="composer" onSubmit={send}>
      <fieldset class="key-row" aria-label="Terminal keys" disabled={!live} onMouseDown={keepFocus}>
        <button type="button" onClick={() => press("\x1b")}>
          Esc
        </button>
        <button type="button" onClick={() => press("\t")}>
          Tab
        </button>
        <button type="button" aria-label="Shift+Tab" onClick={() => press("\x1b[Z")}>
          ⇧Tab
        </button>
        <button type="button" aria-pressed={ctrl} onClick={toggleCtrl}>
          Ctrl
        </button>
        {ARROWS.map(({ label, icon: Icon, final }) => (
          <button key={label} type="button" aria-label={label} onClick={() => arrow(final)}>
            <Icon />
          </button>
        ))}
        <button type="button" aria-label="Enter" onClick={() => press("\r")}>
          <CornerDownLeft />
        </button>
      </fieldset>
      <textarea
        ref={box}
        rows={1}
        aria-label="Message"
        placeholder={ctrl ? "Ctrl + the next letter" : inDialog ? "Text for the dialog" : "Message"}
        autocapitalize="off"
        value={text}
        onInput={onInput}
      />
      <button
        type="submit"
        class="button primary"
        aria-label="Send"
        disabled={!live || !text.trim()}
        onMouseDown={keepFocus}
      >
        <SendHorizontal />
      </button>
    </form>
  );
}
