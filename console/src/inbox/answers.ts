import { ApiError, request } from "../api/client";
import type { Card, Schemas } from "../api/types";
import { toast } from "../ui/Toasts";

/** The refusals after which a card is gone. */
const CLOSING = ["ALREADY_ANSWERED", "CHANGED", "NOT_TAKEN"];

/**
 * Gives one answer to each of these cards, and to no other. A card that refuses it does not keep it
 * from the rest.
 */
export async function answerEach(cards: readonly Card[], body: Schemas["CardAnswerRequest"]) {
  const outcomes = await Promise.allSettled(
    cards.map(({ id }) => request("POST", "/approvals/{id}", { path: { id }, body })),
  );
  for (const outcome of outcomes) {
    if (outcome.status === "fulfilled") continue;
    const error = outcome.reason;
    if (!(error instanceof ApiError) || !CLOSING.includes(error.code)) continue;
    // The card is about to go, and would take a notice of its own with it.
    if (cards.length === 1) toast(error.message);
    else if (!agrees(error.details.decision, body.decision)) {
      toast(`One of the ${cards.length} was left out. ${error.message}`);
    }
  }
  for (const outcome of outcomes) {
    if (outcome.status === "rejected" && !CLOSING.includes(outcome.reason?.code)) {
      throw outcome.reason;
    }
  }
}

/** A new rule answers the rest of its group before their own answers arrive. */
function agrees(earlier: string | undefined, decision: string): boolean {
  return earlier === decision || (decision === "allow_project" && earlier === "allow");
}
