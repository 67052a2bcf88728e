import "./status-bar.css";
import { Eye, Scaling } from "lucide-preact";
import type { Prompt, Session } from "../api/types";
import { canOperate, isAnothers } from "../bootstrap";
import { cardsBeyondTerminal } from "../inbox/SessionCards";
import type { TerminalConnection } from "../terminal/connection";
import { Button } from "../ui/Button";
import { QueuePauseButton } from "./QueuePauseButton";
import { displayState, isRunning, isWaiting } from "./state";

interface StatusBarProps {
  session: Session;
  prompts: Prompt[];
  connection: TerminalConnection;
  /** Another tab covers the terminal. */
  isCovered: boolean;
  /** It has the button that lets a paused queue go on. */
  offersResume: boolean;
}

/** The line under the terminal. Its height is fixed, so its messages never resize the screen. */
export function StatusBar({
  session,
  prompts,
  connection,
  isCovered,
  offersResume,
}: StatusBarProps) {
  const isHeldUp =
    isRunning(session) && session.queue_paused !== null && hasQueuedWork(session, prompts);
  const dropped = connection.link.value === "dropped";
  const size = connection.size.value;
  const message = dropped
    ? "Connection lost. Reconnecting…"
    : connection.error.value || describe(session, prompts, isCovered);
  const urgent = dropped || connection.error.value || isWaiting(session) || isHeldUp;

  return (
    <footer class={`status-bar ${urgent ? "urgent" : ""}`} data-covered={isCovered}>
      <p role="status">{message}</p>
      {isHeldUp && offersResume && <QueuePauseButton session={session} />}
      {!canOperate && (
        <span class="status-item" title="Your role may watch, but not type">
          <Eye /> Watching
        </span>
      )}
      {canOperate && isAnothers(session.private_to) && (
        <span class="status-item" title="You may watch and stop it, but not type">
          <Eye /> On {session.private_to}'s private account
        </span>
      )}
      {!isCovered && connection.canFit.value && (
        <Button variant="quiet" icon={Scaling} onClick={() => connection.claim()}>
          Fit to this window
        </Button>
      )}
      {!isCovered && size && (
        <span class="status-item wide-only" title="Columns × rows">
          {size.cols}×{size.rows}
        </span>
      )}
    </footer>
  );
}

/** Whether a pause holds anything back. After an Esc with nothing queued, it is not worth a word. */
function hasQueuedWork(session: Session, prompts: Prompt[]): boolean {
  return session.polling || prompts.some(({ state }) => state === "queued");
}

function lastTurnInWords(session: Session): string {
  const state = displayState(session);
  if (state === "turn-failed") return `The last turn failed. ${session.last_turn?.error ?? ""}`;
  return state === "interrupted" ? "The last turn was interrupted." : "";
}

function describe(session: Session, prompts: Prompt[], isCovered: boolean): string {
  if (session.preparing) return "This session is being prepared.";
  if (session.status === "new") return "This session has not been started.";
  if (displayState(session) === "failed") return "This session has failed.";
  if (!isRunning(session)) return `This session is ${session.status}.`;

  const pending = prompts.find(({ state }) => state === "queued" || state === "sending");
  if (isWaiting(session)) {
    const reason = session.waiting_for ? `Waiting: ${session.waiting_for}.` : "Waiting.";
    if (!canOperate) return reason;
    if (["usage limit", "expired login"].includes(session.waiting_for ?? ""))
      return `${reason} It goes on when its account can; see the inbox or Accounts.`;
    if (session.waiting_for === "an expired connection")
      return `${reason} It goes on once that is connected again; see the inbox or Connections.`;
    const follows = pending ? `; the ${pending.kind === "boot" ? "boot " : ""}prompt follows` : "";
    const how = cardsBeyondTerminal(session.id, isCovered).length
      ? "Review its card"
      : "Answer in the terminal";
    return `${reason} ${how}${follows}.`;
  }
  if (session.queue_paused && hasQueuedWork(session, prompts))
    return `The queue waits. ${session.queue_paused}`;
  if (!pending) return lastTurnInWords(session);
  // A launch's own commands have a label that is not their text.
  if (pending.kind === "command" && !pending.is_movable)
    return `${pending.label}: ${pending.text}. ${pending.detail}`;
  if (pending.state === "sending") return `Sending: ${pending.label}`;
  return `Queued: ${pending.label}${pending.detail && `. ${pending.detail}`}`;
}
