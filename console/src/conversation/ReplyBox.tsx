import "./reply-box.css";
import { SendHorizontal } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { newKey, request } from "../api/client";
import type { Session } from "../api/types";
import { markRead } from "../attention/unread";
import { canOperate, isAnothers } from "../bootstrap";
import { isRunning, isShell } from "../session/state";
import { useAction } from "../state/action";
import { useDraft } from "../state/drafts";
import { Button } from "../ui/Button";
import { isSubmitChord } from "../ui/keys";
import { ErrorNotice } from "../ui/Notice";
import { loadCommands, useCommandMenu } from "./CommandMenu";
import { commandOf, isLikeCommand } from "./completion";

type Kind = "message" | "command";

/** The key is kept with the text, so that a retry, a reload or a second tab sends it once. */
const EMPTY = { text: "", key: "" };
const replyOf = (text: string) => (text ? { text, key: newKey() } : EMPTY);

interface ReplyBoxProps {
  session: Session;
  /** For a tile or a list, where no status bar says what is queued. */
  compact?: boolean;
  autoFocus?: boolean;
}

/** Queues a message or a slash command for an agent. A viewer and a shell have none. */
export function ReplyBox(props: ReplyBoxProps) {
  if (!canOperate || isShell(props.session) || isAnothers(props.session.private_to)) return null;
  return <ReplyForm key={props.session.id} {...props} />;
}

function ReplyForm({ session, compact, autoFocus }: ReplyBoxProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const draft = useDraft(`reply.${session.id}`, EMPTY);
  const { text, key } = draft.value;
  const onText = (typed: string) => draft.set(replyOf(typed));
  const completion = useCommandMenu({ sessionId: session.id, box, text, onText });
  const command = commandOf(text, completion.commands ?? []);
  const action = useAction();

  useLayoutEffect(() => {
    if (autoFocus) box.current?.focus();
  }, [autoFocus]);

  async function kindOfText(): Promise<Kind> {
    if (!isLikeCommand(text)) return "message";
    const commands = completion.commands ?? (await loadCommands(session.id));
    return commandOf(text, commands) ? "command" : "message";
  }

  function send(event: Event, chosen?: Kind) {
    event.preventDefault();
    if (!text.trim()) return;
    action.run(async () => {
      const kind = chosen ?? (await kindOfText());
      await request("POST", "/sessions/{session_id}/prompts", {
        path: { session_id: session.id },
        header: { "Idempotency-Key": `${key}-${kind}` },
        body: { text, kind },
      });
      // What was typed while the request was under way stays.
      draft.set((now) => (now.text.startsWith(text) ? replyOf(now.text.slice(text.length)) : now));
      // Whoever replies to a turn has read it. If this fails it stays unread, and says so.
      if (session.unread && session.last_turn)
        markRead(session.id, session.last_turn.id).catch(() => {});
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (completion.takesKey(event) || event.isComposing) return;
    // A phone's keyboard has no Shift+Enter, so there Enter starts a line.
    const isSending =
      event.key === "Enter" && !event.shiftKey && !matchMedia("(pointer: coarse)").matches;
    if (isSending || isSubmitChord(event)) send(event);
  }

  return (
    <form class={`reply-box ${compact ? "compact" : ""}`} onSubmit={send}>
      <ErrorNotice error={action.error} />
      {!completion.menu && isLikeCommand(text) && (completion.commands || action.error) && (
        <p class="reply-note" role="status">
          <span class="truncate">
            {command ? (
              <>
                Runs <code>{`${command.name} ${command.argument_hint}`.trim()}</code>{" "}
                {command.summary}
              </>
            ) : (
              "Not a known command, so it goes as text."
            )}
          </span>
          <button
            type="button"
            onClick={(event) => send(event, command || action.error ? "message" : "command")}
          >
            {command || action.error ? "Send as text" : "Run as a command"}
          </button>
        </p>
      )}
      <div class="reply-line">
        {/* The copy in data-text gives the box its height. */}
        <div class="reply-text" data-text={text}>
          <textarea
            ref={box}
            rows={1}
            aria-label={`Reply to ${session.title}`}
            placeholder={placeholderOf(session)}
            value={text}
            onInput={(event) => onText(event.currentTarget.value)}
            onKeyDown={onKeyDown}
            {...completion.boxProps}
          />
        </div>
        {compact && session.queued_prompts > 0 && (
          <span class="badge info">{session.queued_prompts} queued</span>
        )}
        <Button
          type="submit"
          class={`button icon-only ${text.trim() ? "primary" : "quiet"}`}
          icon={SendHorizontal}
          aria-label="Send"
          title="Send (Enter)"
          busy={action.busy}
          disabled={!text.trim()}
          onMouseDown={(event) => event.preventDefault()}
        />
      </div>
      {completion.menu}
    </form>
  );
}

function placeholderOf(session: Session): string {
  if (!isRunning(session)) return "Queue a reply for its next launch";
  if (session.activity === "working") return "It is working. Queue a reply";
  return session.activity === "idle" ? "Reply, or / for commands" : "Queue a reply";
}
