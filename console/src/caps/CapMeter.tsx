import { Track } from "../ui/Track";
import "./caps.css";
import { Gauge } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { dollars, LIST_PRICE } from "../usage/figures";
import { usePaced } from "../usage/paced";
import { fill } from "./budget";
import { CapDialog } from "./CapDialog";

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
  const unreached = budget.unreached.map(({ title, reason }) => `${title}: ${reason}`).join("\n");
  const below = budget.children_usd ? `. Its children spent ${dollars(budget.children_usd)}` : "";

  return (
    <li>
      <button
        type="button"
        class="cap-meter"
        title={`Spend cap, at ${LIST_PRICE}${below}`}
        disabled={!canOperate}
        onClick={() => setEditing(true)}
      >
        <Gauge />
        {dollars(budget.spent_usd)}
        {budget.unpriced_models.length > 0 && "+"} of {dollars(cap)}
        <Track {...fill(budget.spent_usd, cap)} />
      </button>
      {unreached && (
        <span class="badge warning" title={unreached}>
          Not fully enforced
        </span>
      )}
      {editing && <CapDialog session={session} onClose={() => setEditing(false)} />}
    </li>
  );
}
