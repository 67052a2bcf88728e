import "./card-form.css";
import { SquareTerminal } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import type { CardAction } from "../api/types";
import { canOperate } from "../bootstrap";
import { useAction } from "../state/action";
import { cards as pendingCards } from "../state/collections";
import { useDraft } from "../state/drafts";
import { Button } from "../ui/Button";
import { TextField } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { useSteady } from "../ui/steady";
import { answerEach } from "./answers";
import { CardBody } from "./CardBody";
import { type Group, groupKey, idsOf } from "./groups";
import { NO_REPLY, QuestionField, type Reply, replyText } from "./QuestionField";

interface CardFormProps {
  cards: Group;
  /** Changes whenever the form moves on the page. */
  place?: unknown;
  children?: ComponentChildren;
}

/** What identical cards ask, and their answers. */
export function CardForm({ cards, place, children }: CardFormProps) {
  const [card] = cards;
  const isSingle = cards.length === 1;
  const [, navigate] = useLocation();
  const repliesDraft = useDraft<Record<string, Reply>>(`replies.${card.id}`, {});
  const { value: replies, set: setReplies } = repliesDraft;
  const [asking, setAsking] = useState<CardAction>();
  // Someone else may answer the oldest card while this is being typed.
  const messageDraft = useDraft(`answer.${groupKey(card)}`, "");
  const { value: message, set: setMessage } = messageDraft;
  const form = useRef<HTMLFormElement>(null);
  // A card that has only just joined the group has not been seen yet.
  const steady = useSteady(`${place} ${idsOf(cards)}`);
  const sending = useAction();
  const { questions, agent } = card.details;

  useLayoutEffect(() => {
    if (asking) form.current?.querySelector<HTMLElement>("[name=message]")?.focus();
  }, [asking]);

  function send({ id }: CardAction) {
    if (!steady) return;
    const given = Object.entries(replies).map(([question, reply]) => [question, replyText(reply)]);
    const answers = Object.fromEntries(given.filter(([, text]) => text && id === "allow"));
    sending.run(async () => {
      const body = { decision: id, message: asking ? message : "", answers };
      await answerEach(cards, body);
      repliesDraft.discard();
      messageDraft.discard();
      if (id === "terminal") navigate(`/sessions/${card.session_id}`);
      await pendingCards.refresh();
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
  // Each card of a group has a terminal of its own.
  const offered = card.actions.filter(({ id, link }) =>
    link ? isSingle : canOperate && (isSingle || id !== "terminal"),
  );
  function labelOf({ id, label }: CardAction): string {
    if (isSingle || id === "allow_project") return label;
    return id === "allow_session" ? "Allow for these sessions" : `${label} all ${cards.length}`;
  }

  return (
    <form class="card-form" ref={form} onSubmit={submit}>
      <CardBody cards={cards} />
      {children}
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
            {labelOf(asking)}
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
                data-action={action.id}
                title={leaves ? action.label : undefined}
                aria-label={leaves ? action.label : undefined}
                disabled={submits && !isComplete}
                aria-disabled={!steady || sending.busy}
                onClick={submits ? undefined : () => press(action)}
              >
                {!leaves && labelOf(action)}
              </Button>
            );
          })}
        </div>
      )}
    </form>
  );
}
