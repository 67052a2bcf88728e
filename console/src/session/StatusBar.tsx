import { Eye, Scaling } from "lucide-preact";
import type { Prompt, Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { unseenCards } from "../inbox/SessionCards";
import type { TerminalConnection } from "../terminal/connection";
import { Button } from "../ui/Button";
import { displayState, isRunning, isWaiting } from "./state";

interface StatusBarProps {
  session: Session;
  prompts: Prompt[];
  connection: TerminalConnection;
  /** Another tab covers the terminal. */
  isCovered: boolean;
}

/** The line under the terminal. Its height is fixed, so its messages never resize the screen. */
export function StatusBar({ session, prompts, connection, isCovered }: StatusBarProps) {
  const dropped = connection.link.value === "dropped";
  const size = connection.size.value;
  const message = dropped
    ? "Connection lost. Reconnecting…"
    : connection.error.value || describe(session, prompts, isCovered);
  const urgent = dropped || connection.error.value || isWaiting(session);

  return (
    <footer class={`status-bar ${urgent ? "urgent" : ""}`} data-covered={isCovered}>
      <p role="status">{message}</p>
      {!canOperate && (
        <span class="status-item" title="Your role may watch, but not type">
          <Eye /> Watching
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
    const follows = pending ? `; the ${pending.kind === "boot" ? "boot " : ""}prompt follows` : "";
    const how = unseenCards(session.id, isCovered).length
      ? "Review its card"
      : "Answer in the terminal";
    return `${reason} ${how}${follows}.`;
  }
  if (!pending) return "";
  if (pending.kind === "command") return `${pending.label}: ${pending.text}. ${pending.detail}`;
  if (pending.state === "sending") return `Sending: ${pending.label}`;
  return `Queued: ${pending.label}${pending.detail && `. ${pending.detail}`}`;
}
