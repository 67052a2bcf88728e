import { firstLine } from "../ui/words";
import "./library.css";
import { BookMarked, BookmarkPlus } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { TerminalConnection } from "../terminal/connection";
import { IconButton } from "../ui/Button";
import { toastError } from "../ui/Toasts";
import { Picker } from "./Picker";
import { PromptDialog } from "./PromptDialog";
import { mostUsed } from "./palette";
import { drafting, pick, picking, terminals } from "./uses";

/** The library's two dialogs, which any page may open. */
export function LibraryHost() {
  useEffect(() => mostUsed.follow(["library", "projects"]), []);
  return (
    <>
      {picking.value && <Picker {...picking.value} />}
      {drafting.value && <PromptDialog draft={drafting.value} />}
    </>
  );
}

/** While it is on the page, prompts can be inserted into this terminal. */
export function InsertButton(props: { sessionId: number; connection: TerminalConnection }) {
  const { sessionId, connection } = props;
  useEffect(() => {
    terminals.set(sessionId, connection);
    return () => void terminals.delete(sessionId);
  }, [sessionId, connection]);

  return (
    <IconButton icon={BookMarked} label="Insert a prompt" onClick={() => pick({ sessionId })} />
  );
}

/** `text` may have to fetch the whole message. */
export function SaveAsPrompt({ text }: { text(): Promise<string> }) {
  function draft(body: string) {
    drafting.value = { title: firstLine(body), body };
  }

  return (
    <span class="save-as-prompt">
      <IconButton
        icon={BookmarkPlus}
        label="Save as a prompt"
        onClick={() => text().then(draft, toastError)}
      />
    </span>
  );
}
