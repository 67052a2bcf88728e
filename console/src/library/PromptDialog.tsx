import { useState } from "preact/hooks";
import { request } from "../api/client";
import { projects } from "../state/collections";
import { SelectField, TextAreaField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { drafting, type SavedPrompt } from "./uses";

function close(): void {
  drafting.value = undefined;
}

export function PromptDialog({ draft }: { draft: Partial<SavedPrompt> }) {
  const [title, setTitle] = useState(draft.title ?? "");
  const [body, setBody] = useState(draft.body ?? "");
  const [category, setCategory] = useState(draft.category ?? "");
  const [tags, setTags] = useState(draft.tags?.join(", ") ?? "");
  const [project, setProject] = useState(String(draft.project_id ?? ""));

  function save() {
    const names = tags.split(",").map((tag) => tag.trim());
    const fields = {
      title,
      body,
      category,
      tags: names.filter(Boolean),
      project_id: Number(project) || null,
    };
    return draft.id
      ? request("PATCH", `/prompts/${draft.id}`, fields)
      : request("POST", "/prompts", fields);
  }

  return (
    <FormDialog
      title={draft.id ? "Edit prompt" : "New prompt"}
      submitLabel="Save"
      onSubmit={save}
      onClose={close}
    >
      <TextField label="Title" required data-initial-focus value={title} onValue={setTitle} />
      <TextAreaField
        label="Text"
        rows={9}
        required
        hint="It is inserted as it stands, with no variables."
        value={body}
        onValue={setBody}
      />
      <SelectField
        label="Offered in"
        value={project}
        options={[{ id: "", name: "Every project" }, ...(projects.data.value ?? [])]}
        onValue={setProject}
      />
      <div class="field-grid">
        <TextField label="Category" value={category} onValue={setCategory} />
        <TextField label="Tags" placeholder="review, release" value={tags} onValue={setTags} />
      </div>
    </FormDialog>
  );
}
