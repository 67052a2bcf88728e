import { Coins } from "lucide-preact";
import { compact, LIST_PRICE, price } from "./figures";
import { usePaced } from "./paced";

const BUSY_GAP_MS = 5000; // its topics change whenever any agent is busy

/** One of the facts in a session's header. */
export function SessionCost({ sessionId }: { sessionId: number }) {
  const usage = usePaced(
    "/sessions/{session_id}/usage",
    { path: { session_id: sessionId } },
    ["usage", "settings"],
    BUSY_GAP_MS,
  ).data.value;
  if (!usage || !("totals" in usage) || !usage.totals.requests) return null;
  const { totals, subagents, side, lowerBound, estimatedModels } = usage;
  const explanation = [
    `${compact(totals.tokens)} tokens at ${LIST_PRICE}.`,
    subagents.requests > 0 && `Sub-agents: ${price(subagents)}.`,
    side.requests > 0 && `Searches, compaction and other side requests: ${price(side)}.`,
    lowerBound && "Some side requests may be missing.",
  ];
  const caveat = lowerBound ? "at least " : estimatedModels.length > 0 ? "about " : "";
  return (
    <li title={explanation.filter(Boolean).join(" ")}>
      <Coins /> {!price(totals).startsWith("<") && caveat}
      {price(totals)}
    </li>
  );
}
