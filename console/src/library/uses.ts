import { signal } from "@preact/signals";
import { ApiError, request } from "../api/client";
import type { Schemas } from "../api/types";
import { isRunning } from "../session/state";
import { sessionById } from "../state/collections";
import type { TerminalConnection } from "../terminal/connection";
import { copyText } from "../ui/clipboard";
import { toastError } from "../ui/Toasts";

export type SavedPrompt = Schemas["SavedPrompt"];

const TRIES = 50;
const PAUSE_MS = 100;

/** The terminals on the page, by session. */
export const terminals = new Map<number, TerminalConnection>();
/** The open picker: the prompt that it starts on, and the session that it is for. */
export const picking = signal<{ prompt?: SavedPrompt; sessionId?: number } | undefined>(undefined);
/** The prompt in the open editor. One with no id is new. */
export const drafting = signal<Partial<SavedPrompt> | undefined>(undefined);

export function pick(start: typeof picking.value): void {
  picking.value = start;
}

export function projectOf(sessionId?: number): number | undefined {
  return sessionById(sessionId)?.project_id;
}

function countUse({ id }: SavedPrompt): void {
  request("POST", "/prompts/{id}/use", { path: { id } }).catch(toastError);
}

export async function copy(prompt: SavedPrompt): Promise<boolean> {
  const isCopied = await copyText(prompt.body);
  if (isCopied) countUse(prompt);
  return isCopied;
}

/** Shows the session's terminal, and pastes the body there without Enter. */
export async function insert(
  prompt: SavedPrompt,
  sessionId: number,
  navigate: (path: string) => void,
): Promise<void> {
  const session = sessionById(sessionId);
  if (!session || !isRunning(session)) {
    throw new ApiError("This session is not running. Resume it first.", "NOT_RUNNING");
  }
  if (session.activity === "waiting") {
    throw new ApiError("This agent is waiting for an answer. Give that first.", "WAITING");
  }
  if (!terminals.has(sessionId) || location.search) navigate(`/sessions/${sessionId}`);
  // Without the space, a leading "!" would turn the input box into a shell.
  const text = /^\p{C}*!/u.test(prompt.body) ? ` ${prompt.body}` : prompt.body;
  for (let tries = 0; tries < TRIES; tries++) {
    const terminal = terminals.get(sessionId);
    if (terminal?.takesPaste()) {
      terminal.paste(text);
      requestAnimationFrame(() => terminal.focus()); // once a dialog has closed
      return countUse(prompt);
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  throw new ApiError("This terminal takes no paste now. Copy the prompt instead.", "NO_PASTE");
}
