import { isChord, MOD } from "../ui/keys";
import "../history/history.css";
import { signal } from "@preact/signals";
import { Search } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { literal } from "../conversation/highlight";
import { conversationPath } from "../history/links";
import { useRead } from "../state/resource";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { formatMoment } from "../ui/Elapsed";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Marked, SearchBox } from "./SearchBox";

const [BEFORE, AFTER] = [70, 170];

/** The conversation that the page is about, if any. */
let onScreen: string | undefined;
const finding = signal<string | undefined>(undefined);

export function find(conversationId: string): void {
  finding.value = conversationId;
}

/** While it is on the page, Ctrl+Shift+F finds in this conversation. */
export function FindButton({ conversationId }: { conversationId: string }) {
  useEffect(() => {
    onScreen = conversationId;
    return () => {
      onScreen = undefined;
    };
  }, [conversationId]);

  return (
    <IconButton
      icon={Search}
      label={`Find (${MOD}+Shift+F)`}
      onClick={() => find(conversationId)}
    />
  );
}

/** Listens for Ctrl+Shift+F. On a page with no conversation, that opens the search of them all. */
export function FindHost() {
  const [path, navigate] = useLocation();

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (!event.shiftKey || !isChord(event, "f")) return;
      event.preventDefault();
      event.stopPropagation(); // the terminal would pass it to the agent
      if (onScreen) find(onScreen);
      else if (path !== "/search") navigate("/search");
      else document.querySelector<HTMLElement>(".search-box input")?.focus();
    }
    addEventListener("keydown", onKey, { capture: true });
    return () => removeEventListener("keydown", onKey, { capture: true });
  }, [path]);

  return finding.value ? <FindDialog conversationId={finding.value} /> : null;
}

function close() {
  finding.value = undefined;
}

function FindDialog({ conversationId }: { conversationId: string }) {
  const [typed, setTyped] = useState("");
  const { data, error } = useRead("/claude-sessions/{sid}/prompts", {
    path: { sid: conversationId },
  });
  const pattern = new RegExp(literal(typed.trim()), "i");
  const found = data.value?.messages.filter(({ text }) => pattern.test(text)).reverse();
  const wider = new URLSearchParams({ q: typed, conversation: conversationId });

  return (
    <Dialog title="Find in this conversation" variant="wide" onClose={close}>
      <div class="dialog-body find">
        <SearchBox label="Find in prompts and replies" value={typed} onValue={setTyped} />
        <Link href={`/search?${wider}`} onClick={close}>
          Search all of it, with tool calls and output
        </Link>
        <ErrorNotice error={error.value} />
        {data.value?.truncated && (
          <Notice tone="info">
            Only the latest {data.value.messages.length} messages are here.
          </Notice>
        )}
        {found?.length === 0 && <p class="snippet">No prompt or reply has this text.</p>}
        <ul class="link-rows" aria-label="Results">
          {found?.map(({ id, role, text, timestamp, is_rewound }) => (
            <li key={id}>
              <Link
                href={conversationPath(conversationId, { message: id, found: typed.trim() })}
                onClick={close}
              >
                <div class="link-row-title">
                  <strong>
                    {role === "user" ? "You" : "Claude"}
                    {is_rewound && " (rewound)"}
                  </strong>
                  {timestamp && <time dateTime={timestamp}>{formatMoment(timestamp)}</time>}
                </div>
                <p class="snippet">
                  <Marked {...excerpt(text, pattern)} />
                </p>
              </Link>
            </li>
          ))}
        </ul>
      </div>
    </Dialog>
  );
}

function excerpt(text: string, pattern: RegExp) {
  const { index = 0, 0: match = "" } = pattern.exec(text) ?? {};
  const lead = (index > BEFORE ? "…" : "") + text.slice(Math.max(0, index - BEFORE), index);
  const end = index + match.length + AFTER;
  const start = [...lead].length;
  return {
    text: lead + text.slice(index, end) + (end < text.length ? "…" : ""),
    marks: match ? [[start, start + [...match].length]] : [],
  };
}
