import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { VaultEntry } from "../api/types";
import { Field, SelectField, TextField } from "../ui/Field";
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
      <Field label="Secret" hint={entry && "Left empty, the stored one stays."}>
        {(control) => (
          <textarea
            class="vault-secret"
            rows={2}
            spellcheck={false}
            autocomplete="off"
            disabled={generate}
            required={!entry}
            value={form.secret}
            onInput={(event) => bound("secret").onValue(event.currentTarget.value)}
            {...control}
          />
        )}
      </Field>
      <label class="vault-generate">
        <input
          type="checkbox"
          checked={generate}
          onChange={(event) => setGenerate(event.currentTarget.checked)}
        />
        Generate a new one
      </label>
      <div class="vault-pair">
        <SelectField label="Category" options={CATEGORY_OPTIONS} {...bound("category")} />
        <TextField label="Username" {...bound("username")} />
        <TextField label="URL" {...bound("url")} />
        <TextField label="Tags" placeholder="prod, billing" {...bound("tags")} />
      </div>
      <Field label="Notes" hint="Only the secret is encrypted.">
        {(control) => (
          <textarea
            rows={2}
            value={form.notes}
            onInput={(event) => bound("notes").onValue(event.currentTarget.value)}
            {...control}
          />
        )}
      </Field>
    </FormDialog>
  );
}
