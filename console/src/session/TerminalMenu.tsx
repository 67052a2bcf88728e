import { BookMarked, ClipboardPaste, Copy, Search } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { pick } from "../library/uses";
import { find } from "../search/Find";
import type { TerminalConnection } from "../terminal/connection";
import { copyText } from "../ui/clipboard";
import { MenuList } from "../ui/Menu";
import { toast } from "../ui/Toasts";
import { conversationOf } from "./state";

// The menu opens under the pointer, because a release outside it would close it again.
const OVERLAP_PX = 4;

interface TerminalMenuProps {
  session: Session;
  connection: TerminalConnection;
  children: ComponentChildren;
}

/** Gives an agent's terminal a right-click menu. Shift leaves the click to the browser. */
export function TerminalMenu({ session, connection, children }: TerminalMenuProps) {
  const list = useRef<HTMLDivElement>(null);
  const [selection, setSelection] = useState("");
  const conversationId = conversationOf(session) ?? "";
  // Over plain HTTP, only the browser's own menu can copy and paste.
  const isOffered = canOperate && conversationId && isSecureContext;
  const canType = connection.canType.value;

  function keepFromProgram(event: MouseEvent) {
    if (isOffered && event.button === 2 && !event.shiftKey) event.stopPropagation();
  }

  function open(event: MouseEvent) {
    if (!isOffered || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    setSelection(connection.selection());
    connection.focus(); // where the menu gives the focus back to
    requestAnimationFrame(() => list.current && showAt(list.current, event));
  }

  function paste() {
    navigator.clipboard.readText().then(
      (text) => connection.paste(text),
      () => toast("The browser refused to paste. Use the keyboard, or Shift and the right button."),
    );
  }

  const items = [
    selection !== "" && { label: "Copy", icon: Copy, run: () => copyText(selection) },
    canType && { label: "Paste", icon: ClipboardPaste, run: paste },
    { label: "Find in the conversation", icon: Search, run: () => find(conversationId) },
    canType && {
      label: "Insert a prompt",
      icon: BookMarked,
      run: () => pick({ sessionId: session.id }),
    },
  ];
  return (
    <>
      <div onMouseDownCapture={keepFromProgram} onContextMenuCapture={open}>
        {children}
      </div>
      <MenuList list={list} label="Terminal actions" items={items} />
    </>
  );
}

function showAt(menu: HTMLElement, { clientX, clientY }: MouseEvent): void {
  menu.showPopover();
  menu.style.left = `${Math.min(clientX - OVERLAP_PX, innerWidth - menu.offsetWidth)}px`;
  menu.style.top = `${Math.min(clientY - OVERLAP_PX, innerHeight - menu.offsetHeight)}px`;
}
