import { request } from "../api/client";
import { projects } from "../state/collections";
import { asTags, useForm } from "../state/form";
import { SelectField, TextAreaField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { drafting, type SavedPrompt } from "./uses";

function close(): void {
  drafting.value = undefined;
}

export function PromptDialog({ draft: prompt }: { draft: Partial<SavedPrompt> }) {
  const form = useForm({
    // One that is made from a selection must not open with the draft of another.
    draft: `prompt.${prompt.id ?? `new.${prompt.title ?? ""}`}`,
    row: prompt,
    fields: {
      title: String,
      body: String,
      category: String,
      tags: asTags,
      project_id: (text) => Number(text) || null,
    },
  });

  function save() {
    return prompt.id
      ? form.patch("/prompts/{id}", { id: prompt.id })
      : request("POST", "/prompts", { body: form.values() });
  }

  return (
    <FormDialog
      title={prompt.id ? "Edit prompt" : "New prompt"}
      submitLabel="Save"
      draft={form}
      onSubmit={save}
      onClose={close}
    >
      <TextField label="Title" required data-initial-focus {...form.bind("title")} />
      <TextAreaField
        label="Text"
        rows={9}
        required
        hint="It is inserted as it stands, with no variables."
        {...form.bind("body")}
      />
      <SelectField
        label="Offered in"
        options={[{ id: "", name: "Every project" }, ...(projects.data.value ?? [])]}
        {...form.bind("project_id")}
      />
      <div class="field-grid">
        <TextField label="Category" {...form.bind("category")} />
        <TextField label="Tags" placeholder="review, release" {...form.bind("tags")} />
      </div>
    </FormDialog>
  );
}
