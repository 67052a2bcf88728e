import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { VaultEntry } from "../api/types";
import { CheckField, SelectField, TextAreaField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { CATEGORIES } from "./categories";

const CATEGORY_OPTIONS = Object.entries(CATEGORIES).map(([id, { name }]) => ({ id, name }));

export function EntryDialog({ entry, onClose }: { entry?: VaultEntry; onClose(): void }) {
  const [generate, setGenerate] = useState(false);
  const [form, setForm] = useState({
    name: entry?.name ?? "",
    category: entry?.category ?? "login",
    username: entry?.username ?? "",
    url: entry?.url ?? "",
    tags: entry?.tags.join(", ") ?? "",
    notes: entry?.notes ?? "",
    secret: "",
  });

  function bound(name: keyof typeof form) {
    return {
      value: form[name],
      onValue: (value: string) => setForm((before) => ({ ...before, [name]: value })),
    };
  }

  function save() {
    const secret = generate ? "" : form.secret;
    const body = { ...form, secret, generate, tags: form.tags.split(",") };
    return entry ? request("PATCH", `/vault/${entry.id}`, body) : request("POST", "/vault", body);
  }

  return (
    <FormDialog
      title={entry ? "Edit entry" : "New entry"}
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Name"
        hint="What it unlocks."
        required
        data-initial-focus
        {...bound("name")}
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
        {...bound("secret")}
      />
      <CheckField label="Generate a new one" checked={generate} onValue={setGenerate} />
      <div class="field-grid">
        <SelectField label="Category" options={CATEGORY_OPTIONS} {...bound("category")} />
        <TextField label="Username" {...bound("username")} />
        <TextField label="URL" {...bound("url")} />
        <TextField label="Tags" placeholder="prod, billing" {...bound("tags")} />
      </div>
      <TextAreaField
        label="Notes"
        hint="Only the secret is encrypted."
        rows={2}
        {...bound("notes")}
      />
    </FormDialog>
  );
}
