import "./command-menu.css";
import type { RefObject } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { list } from "../api/client";
import { useResource } from "../state/resource";
import { type Command, completionsOf } from "./completion";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
const [GAP_PX, TALLEST_PX, WIDEST_PX] = [6, 264, 640];

interface Completing {
  sessionId: number;
  box: RefObject<HTMLTextAreaElement>;
  text: string;
  onText(text: string): void;
}

export function loadCommands(session_id: number): Promise<Command[]> {
  return list("/sessions/{session_id}/commands", { path: { session_id } });
}

/** Completes slash commands in a text box. Give the box `boxProps` and `takesKey`, and render `menu`. */
export function useCommandMenu({ sessionId, box, text, onText }: Completing) {
  const id = useId();
  const isWanted = text.startsWith("/");
  // Read at each new slash, so a command that was just written is there, and a wall of boxes asks nothing.
  const load = async () => (isWanted ? loadCommands(sessionId) : undefined);
  const commands = useResource([sessionId, isWanted], load).data.value;
  const [hasFocus, setFocus] = useState(false);
  const [dismissed, setDismissed] = useState<string>();
  const [picked, setPicked] = useState({ text, index: 0 });
  const shown = hasFocus && dismissed !== text ? completionsOf(text, commands ?? []) : [];
  const index = picked.text === text ? picked.index : 0;
  const current = shown[index];
  const choose = ({ name }: Command) => onText(`${name} `);

  /** Whether the key was the menu's. Enter is not, once the whole name has been typed. */
  function takesKey(event: KeyboardEvent): boolean {
    if (!current || event.shiftKey || event.isComposing) return false;
    const step = STEPS[event.key];
    if (step) setPicked({ text, index: (index + step + shown.length) % shown.length });
    else if (event.key === "Escape") setDismissed(text);
    else if (event.key === "Tab" || (event.key === "Enter" && current.name !== text))
      choose(current);
    else return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  const boxProps = {
    "aria-autocomplete": "list" as const,
    "aria-controls": current && id,
    "aria-activedescendant": current && `${id}-${index}`,
    onFocus: () => setFocus(true),
    onBlur: () => setFocus(false),
  };
  const menu = current && <CommandMenu {...{ id, box, shown, index }} onChoose={choose} />;
  return { commands, menu, boxProps, takesKey };
}

interface MenuProps {
  id: string;
  box: RefObject<HTMLTextAreaElement>;
  shown: Command[];
  index: number;
  onChoose(command: Command): void;
}

/** A popover, so that no tile or panel clips it. It opens on the side of the box that has more room. */
function CommandMenu({ id, box, shown, index, onChoose }: MenuProps) {
  const menu = useRef<HTMLDivElement>(null);

  function place() {
    if (!menu.current || !box.current) return;
    const { top, bottom, left, width } = box.current.getBoundingClientRect();
    const isAbove = top > innerHeight - bottom;
    Object.assign(menu.current.style, {
      left: `${left}px`,
      width: `${Math.min(width, WIDEST_PX)}px`,
      top: isAbove ? "auto" : `${bottom + GAP_PX}px`,
      bottom: isAbove ? `${innerHeight - top + GAP_PX}px` : "auto",
      maxHeight: `${Math.min(TALLEST_PX, (isAbove ? top : innerHeight - bottom) - 2 * GAP_PX)}px`,
    });
  }

  useLayoutEffect(() => {
    place();
    menu.current?.showPopover();
    const listening = new AbortController();
    addEventListener("resize", place, { signal: listening.signal });
    addEventListener("scroll", place, { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, []);

  useLayoutEffect(() => {
    menu.current?.children[index]?.scrollIntoView({ block: "nearest" });
  }, [index]);

  return (
    <div
      id={id}
      ref={menu}
      class="command-menu"
      popover="manual"
      role="listbox"
      aria-label="Slash commands"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {shown.map((command, at) => (
        <button
          key={command.name}
          id={`${id}-${at}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={at === index}
          onClick={() => onChoose(command)}
        >
          <code class="truncate">{command.name}</code>
          <span class="truncate">{command.summary}</span>
          {command.origin !== "built-in" && <span class="badge">{command.origin}</span>}
        </button>
      ))}
    </div>
  );
}
