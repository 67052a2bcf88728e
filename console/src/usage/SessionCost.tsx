import { Coins } from "lucide-preact";
import { compact, LIST_PRICE, price, type SessionUsage } from "./figures";
import { usePaced } from "./paced";

/** One of the facts in a session's header. */
export function SessionCost({ sessionId }: { sessionId: number }) {
  const usage = usePaced<SessionUsage>(`/sessions/${sessionId}/usage`, ["usage", "settings"]).data
    .value;
  if (!usage || !("totals" in usage) || !usage.totals.requests) return null;
  const { totals, subagents, estimatedModels } = usage;
  const share = subagents.requests ? ` Sub-agents: ${price(subagents)}.` : "";
  return (
    <li title={`${compact(totals.tokens)} tokens at ${LIST_PRICE}.${share}`}>
      <Coins /> {estimatedModels.length > 0 && !price(totals).startsWith("<") && "about "}
      {price(totals)}
    </li>
  );
}
