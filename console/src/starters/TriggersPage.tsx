import "./starters.css";
import { KeyRound, Plus, Webhook } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import { isAdmin } from "../bootstrap";
import { Button } from "../ui/Button";
import { CopyBlock } from "../ui/CopyBlock";
import { formatMoment } from "../ui/Elapsed";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { usePaced } from "../usage/paced";
import { SecretDialog, type WithSecret } from "./SecretDialog";
import { StarterRow } from "./StarterRow";
import { TriggerDialog } from "./TriggerDialog";
import { TOPICS, type Trigger } from "./types";

export function TriggersPage() {
  const page = usePaced("/triggers", { query: { limit: 1000 } }, TOPICS);
  const [editing, setEditing] = useState<Trigger | "new">();
  const [renewing, setRenewing] = useState<Trigger>();
  const [revealed, setRevealed] = useState<WithSecret>();
  const triggers = page.data.value?.results;
  const renew = (id: number) =>
    request("POST", "/triggers/{id}/secret", { path: { id } }).then(setRevealed);

  return (
    <Page
      title="Triggers"
      lead="Work that a GitHub or Gitea webhook starts, or any POST that has the secret."
      actions={
        isAdmin && (
          <Button variant="primary" icon={Plus} onClick={() => setEditing("new")}>
            New trigger
          </Button>
        )
      }
    >
      <ErrorNotice error={page.error.value} />
      {triggers?.length === 0 && (
        <Empty icon={Webhook}>
          No triggers yet. With one, a label on an issue can lead to a pull request.
          {!isAdmin && " An admin makes them."}
        </Empty>
      )}
      <ul class="rows">
        {triggers?.map((trigger) => (
          <StarterRow
            key={trigger.id}
            kind="trigger"
            starter={trigger}
            when={inWords(trigger)}
            items={[{ label: "Renew the secret", icon: KeyRound, run: () => setRenewing(trigger) }]}
            onEdit={() => setEditing(trigger)}
          >
            <CopyBlock what="Address" text={trigger.url} />
            <WrongSecret trigger={trigger} />
          </StarterRow>
        ))}
      </ul>
      {editing && (
        <TriggerDialog
          trigger={editing === "new" ? undefined : editing}
          onCreated={setRevealed}
          onClose={() => setEditing(undefined)}
        />
      )}
      {renewing && (
        <FormDialog
          title="Renew the secret"
          submitLabel="Renew"
          destructive
          onSubmit={() => renew(renewing.id)}
          onClose={() => setRenewing(undefined)}
        >
          <p>
            The old secret of <strong>{renewing.name}</strong> stops working at once. Deliveries are
            refused until you give their sender the new one. The address stays the same.
          </p>
        </FormDialog>
      )}
      {revealed && <SecretDialog trigger={revealed} onClose={() => setRevealed(undefined)} />}
    </Page>
  );
}

function inWords({ filter, max_per_hour }: Trigger): string {
  const { event, label, sender } = filter;
  const senders = sender.includes("*") ? "anyone" : sender.join(" or ") || "collaborators";
  const labels = label.length ? ` with the label ${label.join(" or ")}` : "";
  const events = event.join(" or ") || "any usual event";
  return `On ${events}${labels}, from ${senders}. At most ${max_per_hour} an hour.`;
}

/** It shows until a later request has the right secret. */
function WrongSecret({ trigger }: { trigger: Trigger }) {
  const { wrong_secret_at: moment, last_start } = trigger;
  if (!moment || (last_start && Date.parse(last_start.created_at) > Date.parse(moment)))
    return null;
  return (
    <Notice tone="warning">
      A request on {formatMoment(moment)} did not have the secret, and was refused.
    </Notice>
  );
}
