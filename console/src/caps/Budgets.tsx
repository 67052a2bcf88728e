import "./caps.css";
import { Ellipsis, Gauge, Pencil } from "lucide-preact";
import { useState } from "preact/hooks";
import { isAdmin } from "../bootstrap";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { Track } from "../ui/Track";
import { dollars } from "../usage/figures";
import { useRolling } from "../usage/paced";
import { ChangeBudgetDialog, NewBudgetDialog } from "./BudgetDialogs";
import { type BudgetUse, fill } from "./budget";
import { UnreachedNotice } from "./UnreachedNotice";

/** It is a menu, so that someone who needs no budget is not shown one. */
export function BudgetMenu() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Menu
        label="More actions"
        icon={Ellipsis}
        items={[{ label: "Set a budget", icon: Gauge, run: () => setOpen(true) }]}
      />
      {isOpen && <NewBudgetDialog onClose={() => setOpen(false)} />}
    </>
  );
}

/** The daily and monthly budgets. It shows nothing until there is one. */
export function BudgetsPanel() {
  const [editedId, setEditedId] = useState<number>();
  const budgets = useRolling("/budgets", {}, ["budgets", "usage", "settings", "sessions"])?.results;
  if (!budgets?.length) return null;
  const edited = budgets.find(({ id }) => id === editedId);
  return (
    <section class="panel" aria-label="Budgets">
      <h2>
        Budgets <small>{budgets[0]?.timezone}</small>
      </h2>
      <ul class="budgets">
        {budgets.map((budget) => (
          <li key={budget.id}>
            <div class="budget-name">
              <span class="truncate">{payerOf(budget)}</span>
              {budget.spent_usd >= budget.usd && <span class="badge warning">Spent</span>}
              <b>
                {dollars(budget.spent_usd)} of {dollars(budget.usd)}
              </b>
              {isAdmin && (
                <Button
                  variant="quiet"
                  icon={Pencil}
                  aria-label={`Change the ${nameOf(budget)}`}
                  onClick={() => setEditedId(budget.id)}
                />
              )}
            </div>
            <Track {...fill(budget.spent_usd, budget.usd)} />
            <small>{periodOf(budget)}</small>
          </li>
        ))}
      </ul>
      <UnreachedNotice agents={budgets.flatMap(({ unreached }) => unreached)} />
      {edited && (
        <ChangeBudgetDialog
          budget={edited}
          title={`The ${nameOf(edited)}`}
          onClose={() => setEditedId(undefined)}
        />
      )}
    </section>
  );
}

function payerOf({ user, project_name }: BudgetUse): string {
  return user ?? project_name ?? "Everything";
}

function nameOf({ period, user, project_name }: BudgetUse): string {
  return `${period} budget of ${user ?? project_name ?? "the whole Commander"}`;
}

function periodOf({ user, project_id, period, resets_at, timezone }: BudgetUse): string {
  const kind = user ? "Person" : project_id ? "Project" : "The whole Commander";
  const format = { month: "short", day: "numeric", timeZone: timezone } as const;
  return `${kind} · ${period} · starts again ${new Date(resets_at).toLocaleDateString(undefined, format)}`;
}
