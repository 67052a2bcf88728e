import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { VaultEntry } from "../api/types";
import { asTags, useForm } from "../state/form";
import { CheckField, SelectField, TextAreaField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { CATEGORIES } from "./categories";

const CATEGORY_OPTIONS = Object.entries(CATEGORIES).map(([id, { name }]) => ({ id, name }));
const NEW_ENTRY = { category: "login" };

export function EntryDialog({ entry, onClose }: { entry?: VaultEntry; onClose(): void }) {
  const [generate, setGenerate] = useState(false);
  const [secret, setSecret] = useState("");
  const form = useForm({
    draft: `vault.${entry?.id ?? "new"}`,
    row: entry ?? NEW_ENTRY,
    fields: {
      name: String,
      category: (text) => text as VaultEntry["category"],
      username: String,
      url: String,
      tags: asTags,
      notes: String,
    },
  });

  function save() {
    const unkept = { secret: generate ? "" : secret, generate };
    return entry
      ? form.patch("/vault/{id}", { id: entry.id }, unkept)
      : request("POST", "/vault", { body: { ...form.values(), ...unkept } });
  }

  return (
    <FormDialog
      title={entry ? "Edit entry" : "New entry"}
      submitLabel="Save"
      draft={form}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Name"
        hint="What it unlocks."
        required
        data-initial-focus
        {...form.bind("name")}
      />
      <TextAreaField
        label="Secret"
        hint={entry && "Left empty, the stored one stays."}
        class="vault-secret"
        rows={2}
        spellcheck={false}
        autocomplete="off"
        disabled={generate}
        required={!entry}
        value={secret}
        onValue={setSecret}
      />
      <CheckField label="Generate a new one" checked={generate} onValue={setGenerate} />
      <div class="field-grid">
        <SelectField label="Category" options={CATEGORY_OPTIONS} {...form.bind("category")} />
        <TextField label="Username" {...form.bind("username")} />
        <TextField label="URL" {...form.bind("url")} />
        <TextField label="Tags" placeholder="prod, billing" {...form.bind("tags")} />
      </div>
      <TextAreaField
        label="Notes"
        hint="Only the secret is encrypted."
        rows={2}
        {...form.bind("notes")}
      />
    </FormDialog>
  );
}
