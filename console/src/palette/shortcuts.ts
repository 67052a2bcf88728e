import { signal } from "@preact/signals";
import { nextWaiting } from "../attention/waiting";
import { IS_APPLE, isChord, MOD } from "../ui/keys";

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
  run(place: Place): void;
}

export const overlay = signal<"palette" | "help" | undefined>(undefined);

function isPlain(event: KeyboardEvent, key: string): boolean {
  return event.key === key && !event.ctrlKey && !event.metaKey && !event.altKey;
}

function inTerminal(): boolean {
  return Boolean(document.activeElement?.closest(".xterm"));
}

export function goToNextWaiting({ sessionId, navigate }: Place): void {
  const next = nextWaiting(sessionId);
  navigate(next ? `/sessions/${next.id}` : "/inbox");
}

function crossTerminalEdge(): void {
  const outside = ".session-header button, .session-header a";
  document.querySelector<HTMLElement>(inTerminal() ? outside : ".xterm textarea")?.focus();
}

/** The keys that work in the terminal are ones that it cannot send, so Claude Code keeps all of its own. */
export const shortcuts: Shortcut[] = [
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
    does: "Go to the next waiting session",
    anywhere: `${MOD} .`,
    outside: "N",
    matches: (event, isTyping) => isChord(event, ".") || (!isTyping && isPlain(event, "n")),
    run: goToNextWaiting,
  },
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

/** Listens ahead of xterm.js, until the returned function is called. */
export function listenForShortcuts(place: Place): () => void {
  function onKey(event: KeyboardEvent) {
    if (event.isComposing) return;
    const isTyping = Boolean(document.activeElement?.matches("input, textarea, select"));
    // Leaving a dialog by a stray key would lose what was typed into it.
    const allowed = document.querySelector("dialog[open]")
      ? shortcuts.slice(0, overlay.value === "palette" ? 1 : 0)
      : shortcuts;
    const shortcut = allowed.find(({ matches }) => matches(event, isTyping));
    if (!shortcut) return;
    event.preventDefault();
    event.stopPropagation();
    shortcut.run(place);
  }
  window.addEventListener("keydown", onKey, { capture: true });
  return () => window.removeEventListener("keydown", onKey, { capture: true });
}
