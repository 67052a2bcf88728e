import { SquareTerminal } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { request } from "../api/client";
import type { Card, CardAction } from "../api/types";
import { canOperate } from "../bootstrap";
import { useAction } from "../state/action";
import { cards } from "../state/collections";
import { useDraft } from "../state/drafts";
import { Button } from "../ui/Button";
import { TextField } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { useSteady } from "../ui/steady";
import { toastError } from "../ui/Toasts";
import { CardBody } from "./CardBody";
import { NO_REPLY, QuestionField, type Reply, replyText } from "./Questions";

/** A card's content and its answers. `place` changes whenever the card moves on the page. */
export function CardForm({ card, place }: { card: Card; place?: unknown }) {
  const [, navigate] = useLocation();
  const repliesDraft = useDraft<Record<string, Reply>>(`replies.${card.id}`, {});
  const { value: replies, set: setReplies } = repliesDraft;
  const [asking, setAsking] = useState<CardAction>();
  const messageDraft = useDraft(`answer.${card.id}`, "");
  const { value: message, set: setMessage } = messageDraft;
  const form = useRef<HTMLFormElement>(null);
  const steady = useSteady(place);
  // The card is about to go, and would take its own notice with it.
  const sending = useAction((error) => error.code === "ALREADY_ANSWERED" && toastError(error));
  const { questions, grants, agent } = card.details;

  useLayoutEffect(() => {
    if (asking) form.current?.querySelector<HTMLElement>("[name=message]")?.focus();
  }, [asking]);

  function send({ id }: CardAction) {
    if (!steady) return;
    const given = Object.entries(replies).map(([question, reply]) => [question, replyText(reply)]);
    const answers = Object.fromEntries(given.filter(([, text]) => text && id === "allow"));
    sending.run(async () => {
      const body = { decision: id, message: asking ? message : "", answers };
      await request("POST", "/approvals/{id}", { path: { id: card.id }, body });
      repliesDraft.discard();
      messageDraft.discard();
      if (id === "terminal") navigate(`/sessions/${card.session_id}`);
      await cards.refresh();
    });
  }

  function press(action: CardAction) {
    if (action.link) navigate(action.link);
    // The main agent's dialog is already there, and the card may stay until one of them is answered.
    else if (action.id === "terminal" && !agent) navigate(`/sessions/${card.session_id}`);
    else if (action.asks) setAsking(action);
    else send(action);
  }

  function stopAsking() {
    setAsking(undefined);
    form.current?.closest<HTMLElement>("[tabindex]")?.focus();
  }

  function submit(event: Event) {
    event.preventDefault();
    const action = asking ?? card.actions.find(({ id }) => id === "allow");
    if (action) send(action);
  }

  const isComplete = questions.every(({ question }) => replyText(replies[question] ?? NO_REPLY));
  const offered = card.actions.filter(({ link }) => canOperate || link);
  return (
    <form class="card-form" ref={form} onSubmit={submit}>
      <CardBody card={card} />
      {questions.map((question) => (
        <QuestionField
          key={question.question}
          question={question}
          reply={replies[question.question] ?? NO_REPLY}
          onReply={(reply) => setReplies({ ...replies, [question.question]: reply })}
        />
      ))}
      <ErrorNotice error={sending.error} />
      {asking ? (
        <div class="card-actions asking">
          <TextField name="message" label={asking.asks} value={message} onValue={setMessage} />
          <Button
            type="submit"
            variant={asking.tone === "danger" ? "danger" : "primary"}
            aria-disabled={!steady}
            busy={sending.busy}
          >
            {asking.label}
          </Button>
          <Button onClick={stopAsking}>Back</Button>
        </div>
      ) : (
        <div class="card-actions">
          {offered.map((action) => {
            const submits = action.id === "allow" && questions.length > 0;
            const leaves = action.id === "terminal";
            return (
              <Button
                key={action.id}
                type={submits ? "submit" : "button"}
                variant={leaves ? "quiet" : action.tone === "primary" ? "primary" : undefined}
                icon={leaves ? SquareTerminal : undefined}
                data-tone={action.tone}
                disabled={submits && !isComplete}
                aria-disabled={!steady || sending.busy}
                onClick={submits ? undefined : () => press(action)}
              >
                {action.label}
              </Button>
            );
          })}
        </div>
      )}
      {canOperate && !asking && card.kind === "permission" && grants.length > 0 && (
        <p class="card-note">
          Allowing for this session covers <code>{grants.join("; ")}</code>
        </p>
      )}
    </form>
  );
}
