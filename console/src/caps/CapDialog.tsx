import { ApiError, request } from "../api/client";
import type { Session } from "../api/types";
import { stop } from "../session/lifecycle";
import { sessions } from "../state/collections";
import { useForm } from "../state/form";
import { useRead } from "../state/resource";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { dollars } from "../usage/figures";
import { budgetValue } from "./budget";
import { UnreachedNotice } from "./UnreachedNotice";

export function CapDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const form = useForm({
    draft: `cap.${session.id}`,
    row: session,
    fields: { budget_usd: budgetValue },
  });
  const cap = form.bind("budget_usd");
  const budget = useRead("/sessions/{session_id}/budget", { path: { session_id: session.id } }, [
    "usage",
  ]).data.value;
  const restarts = budget?.can_pause === false && session.mode !== "attach";

  async function save() {
    const change = () => form.patch("/sessions/{id}", { id: session.id });
    try {
      await change();
    } catch (error) {
      const needsHooks = error instanceof ApiError && error.code === "LAUNCHED_WITHOUT_CAP";
      if (!(needsHooks && restarts)) throw error;
      await stop(session);
      await change();
      await request("POST", "/sessions/{id}/launch", {
        path: { id: session.id },
        body: { mode: "full" },
      });
    }
    await sessions.refresh();
  }

  return (
    <FormDialog
      title="Spend cap"
      submitLabel={restarts && cap.value.trim() ? "Restart with this cap" : "Save"}
      draft={form}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Cap in USD"
        hint={`${budget ? `It has spent ${dollars(budget.spent_usd)} at list prices. ` : ""}At the cap it pauses and asks.`}
        placeholder="No cap"
        inputMode="decimal"
        data-initial-focus
        {...cap}
      />
      {!restarts && budget && <UnreachedNotice agents={budget.unreached} />}
      {restarts && (
        <Notice tone="info">
          This session was launched without the hooks of a cap, so setting one stops it and resumes
          its conversation. A turn in progress is cut short.
        </Notice>
      )}
    </FormDialog>
  );
}
