import "./work.css";
import { Link2, Undo2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { SessionLink } from "../session/SessionLink";
import { agentName, isRunning } from "../session/state";
import { personas, sessionById, sessions } from "../state/collections";
import { useDraft } from "../state/drafts";
import { useRead } from "../state/resource";
import { rememberOwnership } from "../terminal/ownership";
import { Dialog } from "../ui/Dialog";
import { Elapsed, formatMoment } from "../ui/Elapsed";
import { SelectField, TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Notice } from "../ui/Notice";
import { LIST_PRICE, price } from "../usage/figures";
import { usePaced } from "../usage/paced";
import type { Chain } from "./types";

interface DialogProps {
  session: Session;
  onClose(): void;
}

/** Text that a dialog will pass on. */
function Passage({ label, text }: { label: string; text?: string }) {
  if (!text) return null;
  return (
    <figure class="passage" aria-label={label}>
      <figcaption>{label}</figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <blockquote tabIndex={0}>{text}</blockquote>
    </figure>
  );
}

export function HandOffDialog({ session, onClose }: DialogProps) {
  const [, navigate] = useLocation();
  const offered = personas.data.value ?? [];
  const others = offered.filter(({ id }) => id !== session.persona_id);
  const [personaId, setPersonaId] = useState(
    (others.find(({ id }) => id === "reviewer") ?? others[0] ?? offered[0])?.id ?? "",
  );
  const draft = useDraft(`hand-off.${session.id}`, "");
  const { value: task, set: setTask } = draft;
  const persona = offered.find(({ id }) => id === personaId);
  const path = { session_id: session.id };
  const last = useRead("/sessions/{session_id}/hand-off", { path }, ["sessions"]);
  const turn = last.data.value;

  async function hand() {
    const body = { persona_id: personaId, task };
    const receiver = await request("POST", "/sessions/{session_id}/hand-off", {
      path,
      body,
    });
    rememberOwnership(receiver.id, true);
    await sessions.refresh();
    navigate(`/sessions/${receiver.id}`);
  }

  return (
    <FormDialog
      title="Hand to…"
      draft={draft}
      submitLabel={`Hand to ${persona?.name ?? "it"}`}
      onSubmit={hand}
      onClose={onClose}
    >
      <SelectField label="Persona" value={personaId} options={offered} onValue={setPersonaId} />
      <TextAreaField
        label="Task"
        hint="It starts in the same folder, and is also given the last turn, and the commit that the diff starts from."
        placeholder="What should it do with this work?"
        value={task}
        onValue={setTask}
        data-initial-focus
      />
      <ErrorNotice error={last.error.value} />
      <Passage label="This session's last prompt" text={turn?.prompt} />
      <Passage label="Its answer" text={turn?.answer} />
      {turn?.outcome === "failed" && (
        <Notice tone="warning">
          The last turn failed, so the work may be unfinished. {turn.error}
        </Notice>
      )}
      {turn?.outcome === "interrupted" && (
        <Notice tone="warning">
          The last turn was interrupted, so the work may be unfinished.
        </Notice>
      )}
      {persona?.default_dangerous && (
        <Notice tone="warning">{persona.name} edits files and runs commands without asking.</Notice>
      )}
      {session.activity === "working" && (
        <Notice tone="warning">
          This agent is still working, so its last answer may not be its final one.
        </Notice>
      )}
    </FormDialog>
  );
}

/** The session's chain, if it is in one, and the session that handed it the work. */
function useChain(session: Session) {
  const chain = useRead("/sessions/{session_id}/chain", { path: { session_id: session.id } }, [
    "review",
  ]).data.value;
  const senderId = chain?.links.find(({ session_id }) => session_id === session.id)?.sender_id;
  return {
    isLinked: Boolean(senderId) || (chain?.links.length ?? 0) > 1,
    sender: sessionById(senderId),
  };
}

/** In a session's header: its place in the chain, the chain's cost, and the way back. */
export function ChainButtons({ session }: { session: Session }) {
  const { isLinked, sender } = useChain(session);
  const [isSending, setSending] = useState(false);
  if (!isLinked) return null;
  return (
    <li class="chain-buttons">
      <ChainButton session={session} />
      {canOperate && sender && (
        <button type="button" class="badge info" onClick={() => setSending(true)}>
          <Undo2 /> Send back
        </button>
      )}
      {isSending && sender && (
        <SendBackDialog {...{ session, sender }} onClose={() => setSending(false)} />
      )}
    </li>
  );
}

function ChainButton({ session }: { session: Session }) {
  const chain = usePaced("/sessions/{session_id}/chain", { path: { session_id: session.id } }, [
    "review",
    "usage",
    "sessions",
  ]).data.value;
  const [isOpen, setOpen] = useState(false);
  if (!chain) return null;
  const step = chain.links.findIndex(({ session_id }) => session_id === session.id) + 1;
  return (
    <>
      <button type="button" class="badge" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <Link2 /> Chain {step} of {chain.links.length} · {price(chain.totals)}
      </button>
      {isOpen && <ChainDialog {...{ session, chain }} onClose={() => setOpen(false)} />}
    </>
  );
}

function ChainDialog({ session, chain, onClose }: DialogProps & { chain: Chain }) {
  return (
    <Dialog title="Chain of hand-offs" onClose={onClose}>
      <div class="dialog-body">
        <ol class="chain">
          {chain.links.map(({ session_id, sender_id, sent_back_at, totals }) => {
            const member = sessionById(session_id);
            const from = chain.links.find((link) => link.session_id === sender_id)?.title;
            return (
              member && (
                <li key={session_id}>
                  {sender_id && (
                    <small>
                      ↓ Handed over by {from ?? "a deleted session"}
                      {sent_back_at && (
                        <>
                          {" "}
                          · sent back <Elapsed since={sent_back_at} />
                        </>
                      )}
                    </small>
                  )}
                  <SessionLink session={member} current={member.id === session.id} />
                  <b>{price(totals)}</b>
                </li>
              )
            );
          })}
        </ol>
        <p class="chain-total" title={`At ${LIST_PRICE}`}>
          Total at list prices <b>{price(chain.totals)}</b>
        </p>
      </div>
    </Dialog>
  );
}

function SendBackDialog({ session, sender, onClose }: DialogProps & { sender: Session }) {
  const [, navigate] = useLocation();
  const draft = useDraft(`send-back.${session.id}`, "");
  const { value: note, set: setNote } = draft;
  const path = { session_id: session.id };
  const pending = useRead("/sessions/{session_id}/send-back", { path }, ["sessions", "review"]);
  const reply = pending.data.value;

  async function send() {
    await request("POST", "/sessions/{session_id}/send-back", {
      path,
      body: { note, turn_id: reply?.turn.turn_id },
    });
    navigate(`/sessions/${sender.id}`);
  }

  return (
    <FormDialog
      title={`Send back to ${agentName(sender)}`}
      submitLabel={reply?.sent_at ? "Send it again" : "Send the answer"}
      disabled={!reply || Boolean(reply.problem)}
      draft={draft}
      onSubmit={send}
      onClose={onClose}
    >
      <ErrorNotice error={pending.error.value} />
      {reply?.problem && <Notice tone="warning">{reply.problem}</Notice>}
      {reply && !reply.problem && (
        <>
          {reply.sent_at && (
            <Notice tone="warning">
              This answer was already sent back, on {formatMoment(reply.sent_at)}.
            </Notice>
          )}
          <Passage label="The answer" text={reply.turn.answer} />
        </>
      )}
      <TextAreaField
        label="Your instructions"
        hint="They follow the answer, in one queued prompt."
        placeholder="Act on it."
        value={note}
        onValue={setNote}
        data-initial-focus
      />
      {!isRunning(sender) && (
        <Notice tone="info">It waits in the queue until that session is resumed.</Notice>
      )}
    </FormDialog>
  );
}
