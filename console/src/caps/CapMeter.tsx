import { Track } from "../ui/Track";
import "./caps.css";
import { Gauge } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { dollars, LIST_PRICE } from "../usage/figures";
import { usePaced } from "../usage/paced";
import { CapDialog } from "./CapDialog";

const WARN_FROM = 0.8;

/** One of the facts in the header of a session that has a cap. */
export function CapMeter({ session, cap }: { session: Session; cap: number }) {
  const [editing, setEditing] = useState(false);
  const budget = usePaced("/sessions/{session_id}/budget", { path: { session_id: session.id } }, [
    "usage",
    "sessions",
    "settings",
  ]).data.value;
  if (!budget) return null;
  if (!budget.can_pause) return <li class="badge warning">Cap not enforced</li>;
  const share = cap ? Math.min(budget.spent_usd / cap, 1) : 1;
  const level = share >= 1 ? "crit" : share >= WARN_FROM ? "warn" : "";

  return (
    <li>
      <button
        type="button"
        class="cap-meter"
        title={`Spend cap, at ${LIST_PRICE}`}
        disabled={!canOperate}
        onClick={() => setEditing(true)}
      >
        <Gauge />
        {dollars(budget.spent_usd)}
        {budget.unpriced_models.length > 0 && "+"} of {dollars(cap)}
        <Track pct={100 * share} level={level} />
      </button>
      {editing && <CapDialog session={session} onClose={() => setEditing(false)} />}
    </li>
  );
}
