import { signal } from "@preact/signals";
import { nextToSee } from "../attention/unread";
import { need } from "../attention/waiting";
import { canOperate } from "../bootstrap";
import { openLauncher } from "../launcher/Launcher";
import { holdFocus, releaseFocus } from "../ui/focus";
import { IS_APPLE, isChord, MOD } from "../ui/keys";
import { answerTop, CARD, isStrayLetter, noteTyping, TURN, watchTopCards } from "./answering";

/** Where the user is, and how to take them elsewhere. */
export interface Place {
  sessionId?: number;
  navigate(path: string): void;
}

interface Shortcut {
  does: string;
  /** As the help shows them: anywhere, and outside the terminal and text fields. */
  anywhere?: string;
  outside?: string;
  matches(event: KeyboardEvent, isTyping: boolean): boolean;
  run(place: Place, event: KeyboardEvent): void;
  hidden?: boolean;
}

export const overlay = signal<"palette" | "help" | undefined>(undefined);

function isPlain(event: KeyboardEvent, key: string): boolean {
  return event.key === key && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** A key by its position, with Ctrl and Shift. Claude Code binds none of these. */
function isShifted(event: KeyboardEvent, code: RegExp): boolean {
  return (
    code.test(event.code) && event.ctrlKey && event.shiftKey && !event.altKey && !event.metaKey
  );
}

/** The two forms of a shortcut: a letter outside fields, and a chord that works anywhere. */
function either(key: string, code: RegExp): Shortcut["matches"] {
  return (event, isTyping) => isShifted(event, code) || (!isTyping && isPlain(event, key));
}

function inTerminal(): boolean {
  return Boolean(document.activeElement?.closest(".xterm"));
}

/** A waiting agent's terminal takes the keyboard, for the answer. An unread one's leaves it for the next key. */
export function goToNextWaiting({ sessionId, navigate }: Place, event?: KeyboardEvent): void {
  const next = nextToSee(sessionId);
  if (next && !need(next) && event) keepKeyboard(event);
  else releaseFocus();
  navigate(next ? `/sessions/${next.id}` : "/inbox");
}

/** After a plain key the next one is a shortcut too. After a chord the terminal may have it. */
function keepKeyboard(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey) releaseFocus();
  else holdFocus();
}

function rows(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(".frame > .sidebar .session-link[data-state]")];
}

/** The one after or before the current one, going round. With no current one, the first or the last. */
function neighbour(all: HTMLElement[], current: string, step: 1 | -1): HTMLElement | undefined {
  const index = all.findIndex((element) => element.matches(current));
  return all.at(index < 0 ? Math.min(step, 0) : (index + step) % all.length);
}

function openRow(row: HTMLElement | undefined, event: KeyboardEvent): void {
  if (!row || row.matches("[aria-current]")) return;
  // A field that is about to go would keep the next terminal from taking the keyboard.
  holdFocus();
  keepKeyboard(event);
  row.click();
  row.scrollIntoView({ block: "nearest" });
}

function showTab(step: 1 | -1, event: KeyboardEvent): void {
  const tabs = [...document.querySelectorAll<HTMLElement>(".session-tabs [role=tab]")];
  const tab = neighbour(tabs, "[aria-selected=true]", step);
  if (!tab) return;
  holdFocus();
  tab.click();
  if (event.ctrlKey && tab.id === "tab-terminal") {
    requestAnimationFrame(() => document.querySelector<HTMLElement>(".xterm textarea")?.focus());
  }
}

/** A key that is held down answers once. */
function answering(key: string, kind: string, answer: string): Omit<Shortcut, "does"> {
  return {
    outside: key.toUpperCase(),
    matches: (event, isTyping) => !isTyping && isPlain(event, key),
    run: (_, event) => event.repeat || answerTop(kind, answer),
  };
}

function crossTerminalEdge(): void {
  const outside = ".session-header button, .session-header a";
  const targets = document.querySelectorAll<HTMLElement>(
    inTerminal() ? outside : ".xterm textarea",
  );
  // Some of the header's buttons show only on a phone.
  [...targets].find((target) => target.getClientRects().length > 0)?.focus();
}

/** The keys that work in the terminal are ones that it cannot send, so Claude Code keeps all of its own. */
const ALL_SHORTCUTS: Shortcut[] = [
  {
    does: "Open the palette",
    anywhere: IS_APPLE ? "⌘ K" : "Ctrl Shift K",
    outside: `${MOD} K`,
    // Ctrl+K deletes to the end of the line there.
    matches: (event) => isChord(event, "k") && (event.metaKey || event.shiftKey || !inTerminal()),
    run() {
      overlay.value = overlay.value === "palette" ? undefined : "palette";
    },
  },
  {
    does: "Go to the next waiting session, or unread one",
    anywhere: `${MOD} .`,
    outside: "N",
    matches: (event, isTyping) => isChord(event, ".") || (!isTyping && isPlain(event, "n")),
    run: goToNextWaiting,
  },
  {
    does: "Go to the next session in the sidebar",
    anywhere: "Ctrl Shift .",
    outside: "J",
    matches: either("j", /^Period$/),
    run: (_, event) => openRow(neighbour(rows(), "[aria-current]", 1), event),
  },
  {
    does: "Go to the previous one",
    anywhere: "Ctrl Shift ,",
    outside: "K",
    matches: either("k", /^Comma$/),
    run: (_, event) => openRow(neighbour(rows(), "[aria-current]", -1), event),
  },
  {
    does: "Go to the first, up to the ninth",
    anywhere: "Ctrl Shift 1–9",
    outside: "1–9",
    matches: (event, isTyping) =>
      isShifted(event, /^Digit[1-9]$/) ||
      (!isTyping && /^[1-9]$/.test(event.key) && isPlain(event, event.key)),
    run(_, event) {
      const digit = event.ctrlKey ? event.code.slice(-1) : event.key;
      openRow(rows()[Number(digit) - 1], event);
    },
  },
  {
    does: "Show a session's next tab",
    anywhere: "Ctrl Shift ]",
    outside: "]",
    matches: either("]", /^BracketRight$/),
    run: (_, event) => showTab(1, event),
  },
  {
    does: "Show its previous tab",
    anywhere: "Ctrl Shift [",
    outside: "[",
    matches: either("[", /^BracketLeft$/),
    run: (_, event) => showTab(-1, event),
  },
  {
    does: "Start a new session",
    anywhere: "Ctrl Shift S",
    outside: "C",
    matches: either("c", /^KeyS$/),
    run: () => openLauncher(),
    hidden: !canOperate,
  },
  { does: "Allow the top card", ...answering("a", CARD, "allow"), hidden: !canOperate },
  { does: "Deny it, after a message", ...answering("d", CARD, "deny"), hidden: !canOperate },
  { does: "Mark the top finished turn as read", ...answering("r", TURN, "read") },
  {
    does: "Go to the inbox",
    outside: "I",
    matches: (event, isTyping) => !isTyping && isPlain(event, "i"),
    run: ({ navigate }) => navigate("/inbox"),
  },
  {
    does: "Leave the terminal, or go back in",
    anywhere: "F6",
    matches: (event) => isPlain(event, "F6") && document.querySelector(".xterm") !== null,
    run: crossTerminalEdge,
  },
  {
    does: "Show this help",
    outside: "?",
    matches: (event, isTyping) => !isTyping && isPlain(event, "?"),
    run() {
      overlay.value = "help";
    },
  },
];

export const shortcuts = ALL_SHORTCUTS.filter(({ hidden }) => !hidden);

/** Listens ahead of xterm.js, until the returned function is called. */
export function listenForShortcuts(place: Place): () => void {
  function onKey(event: KeyboardEvent) {
    if (event.isComposing) return;
    const isTyping = Boolean(document.activeElement?.matches("input, textarea, select"));
    // Leaving a dialog by a stray key would lose what was typed into it.
    const allowed = document.querySelector("dialog[open]")
      ? shortcuts.slice(0, overlay.value === "palette" ? 1 : 0)
      : shortcuts;
    const shortcut =
      !isStrayLetter(event, isTyping) && allowed.find(({ matches }) => matches(event, isTyping));
    if (!shortcut) {
      if (event.key.length === 1) noteTyping();
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    shortcut.run(place, event);
  }
  window.addEventListener("keydown", onKey, { capture: true });
  const stopWatching = watchTopCards();
  return () => {
    stopWatching();
    window.removeEventListener("keydown", onKey, { capture: true });
  };
}
