import { useState } from "preact/hooks";
import { newKey, request } from "../api/client";
import { asTags, useForm } from "../state/form";
import { ClashNote, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import type { WithSecret } from "./SecretDialog";
import type { Trigger } from "./types";
import { firstValues, MoreFields, WORK_FIELDS, WorkFields } from "./WorkFields";

const EVENTS = [
  ...["issues", "issues.opened", "issue_comment", "pull_request", "pull_request.opened"],
  ...["pull_request_review", "push", "release", "post"],
];

type Filter = Trigger["filter"];

interface TriggerDialogProps {
  trigger?: Trigger;
  onCreated(trigger: WithSecret): void;
  onClose(): void;
}

/** The filter is one field of the form. Each of its parts is a list, or the text that was typed. */
function partsOf(text: string): Record<keyof Filter, string> {
  const { event, label, sender } = JSON.parse(text);
  const typed = (part: string | string[]) => [part].flat().join(", ");
  return { event: typed(event), label: typed(label), sender: typed(sender) };
}

function asFilter(text: string): Filter {
  const { event, label, sender } = partsOf(text);
  return { event: asTags(event), label: asTags(label), sender: asTags(sender) };
}

export function TriggerDialog({ trigger, onCreated, onClose }: TriggerDialogProps) {
  const [key] = useState(newKey);
  const form = useForm({
    draft: `trigger:${trigger?.id ?? "new"}`,
    row: trigger ?? {
      ...firstValues(),
      filter: { event: ["issues"], label: ["agent"], sender: [] },
      budget_usd: 5,
      max_per_hour: 10,
    },
    fields: { ...WORK_FIELDS, budget_usd: Number, max_per_hour: Number, filter: asFilter },
  });
  const filter = form.bind("filter");
  const parts = partsOf(filter.value);
  const part = (name: keyof Filter) => ({
    value: parts[name],
    onValue: (text: string) => filter.onValue(JSON.stringify({ ...parts, [name]: text })),
  });
  const header = { "Idempotency-Key": key };
  const save = () =>
    trigger
      ? form.patch("/triggers/{id}", { id: trigger.id })
      : request("POST", "/triggers", { body: form.values(), header }).then(onCreated);

  return (
    <FormDialog
      title={trigger ? "Edit trigger" : "New trigger"}
      submitLabel={trigger ? "Save" : "Create"}
      draft={form}
      onSubmit={save}
      onClose={onClose}
    >
      <WorkFields kind="trigger" form={form} />
      <div class="field-grid">
        <TextField label="Events" list="events" placeholder="Any usual one" {...part("event")} />
        <TextField label="Labels" placeholder="Any" {...part("label")} />
      </div>
      <datalist id="events">
        {EVENTS.map((event) => (
          <option key={event} value={event} />
        ))}
      </datalist>
      <TextField
        label="Senders"
        placeholder="The repository's collaborators"
        hint="Logins, with commas between, or * for anyone."
        {...part("sender")}
      />
      <ClashNote clash={filter.clash} />
      {asTags(parts.sender).includes("*") && (
        <Notice tone="warning">
          Anyone who can write in the repository's issues can then direct an agent on your account.
        </Notice>
      )}
      <div class="field-grid">
        <TextField
          label="Budget for each, in USD"
          type="number"
          min="0.01"
          step="any"
          required
          {...form.bind("budget_usd")}
        />
        <TextField
          label="Most starts an hour"
          type="number"
          min="1"
          required
          {...form.bind("max_per_hour")}
        />
      </div>
      <MoreFields form={form} />
    </FormDialog>
  );
}
