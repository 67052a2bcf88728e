import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { accountsToMoveTo } from "../hosts/hosts";
import { isRunning } from "../session/state";
import { sessions } from "../state/collections";
import { SelectField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { gist, QuotaGauges, useQuotas } from "./Quota";

export function MoveDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const quotas = useQuotas();
  const quotaOf = (id?: number) => quotas.find(({ account_id }) => account_id === id);
  const [others] = useState(() => accountsToMoveTo(session));
  const [accountId, setAccountId] = useState(others[0]?.id);
  const move = () =>
    request("POST", "/sessions/{session_id}/move", {
      path: { session_id: session.id },
      body: { account_id: Number(accountId) },
    }).then(sessions.refresh);

  return (
    <FormDialog
      title="Move to another account"
      submitLabel="Move"
      onSubmit={move}
      onClose={onClose}
    >
      <SelectField
        label="Account"
        value={accountId ?? ""}
        options={others.map(({ id, name }) => ({ id, name: name + gist(quotaOf(id)) }))}
        onValue={(id) => setAccountId(Number(id))}
      />
      <QuotaGauges quota={quotaOf(accountId)} />
      <p>
        It keeps its conversation, persona, folder and queue.
        {isRunning(session) && " Claude Code restarts, which ends any command that it is running."}
      </p>
    </FormDialog>
  );
}
