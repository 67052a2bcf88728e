import { useState } from "preact/hooks";
import type { Card } from "../api/types";
import { isAbout, isNotice } from "../attention/waiting";
import { cards } from "../state/collections";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { CardForm } from "./CardForm";

const DRAWN_BY_THE_CLI = ["permission", "question", "plan", "trust", "dialog"];

/** A session's cards that its terminal does not show, such as a sub-agent's request. */
export function cardsBeyondTerminal(sessionId: number, isCovered = false): Card[] {
  return (cards.data.value ?? []).filter(
    (card) =>
      isAbout(card, sessionId) &&
      (isCovered || card.details.agent || !DRAWN_BY_THE_CLI.includes(card.kind)),
  );
}

interface SessionCardsProps {
  sessionId: number;
  /** Another tab covers the terminal, and with it the CLI's own dialogs. */
  isCovered: boolean;
}

export function SessionCards({ sessionId, isCovered }: SessionCardsProps) {
  const [openId, setOpenId] = useState<number>();
  const shown = cardsBeyondTerminal(sessionId, isCovered);
  const open = shown.find(({ id }) => id === openId);
  return (
    <>
      {shown.map((card) => (
        <Notice
          key={card.id}
          tone={card.kind === "failed_turn" ? "error" : isNotice(card) ? "info" : "warning"}
          actions={
            <Button aria-haspopup="dialog" onClick={() => setOpenId(card.id)}>
              Review
            </Button>
          }
        >
          <strong>{heading(card)}</strong>
          <p class="truncate">{card.summary}</p>
        </Notice>
      ))}
      {open && (
        <Dialog title={heading(open)} variant="wide" onClose={() => setOpenId(undefined)}>
          <div class="dialog-body">
            <CardForm cards={[open]} />
          </div>
        </Dialog>
      )}
    </>
  );
}

function heading({ title, details }: Card): string {
  return details.agent ? `${title} (sub-agent ${details.agent})` : title;
}
