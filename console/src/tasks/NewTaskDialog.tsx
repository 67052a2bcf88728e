import { useState } from "preact/hooks";
import { request } from "../api/client";
import { personas, projects, sessions } from "../state/collections";
import { useDraft } from "../state/drafts";
import { SelectField, TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";

/** Each `task_owner`, under the names of the personas that answer to it. */
function owners() {
  const named = new Map<string, string[]>();
  for (const { task_owner, name } of personas.data.value ?? []) {
    if (task_owner) named.set(task_owner, [...(named.get(task_owner) ?? []), name]);
  }
  return [...named].map(([id, names]) => ({ id, name: names.join(", ") }));
}

export function NewTaskDialog({ onClose }: { onClose(): void }) {
  const [chosen, setChosen] = useState<{ projectId?: number; owner?: string }>({});
  const draft = useDraft("task", "");
  const { value: text, set: setText } = draft;
  const known = projects.data.value ?? [];
  const poller = sessions.data.value?.find((one) => one.polling && one.status === "running");
  const pollerPersona = personas.data.value?.find(({ id }) => id === poller?.persona_id);
  const projectId = chosen.projectId ?? poller?.project_id ?? known[0]?.id;
  const owner = chosen.owner || pollerPersona?.task_owner || owners()[0]?.id;

  return (
    <FormDialog
      title="New task"
      draft={draft}
      submitLabel="Queue"
      onSubmit={() =>
        request("POST", "/tasks", {
          body: { project_id: Number(projectId), task_owner: owner ?? "", text },
        })
      }
      onClose={onClose}
    >
      {!known.length && <Notice tone="warning">Add a project first, on the Projects page.</Notice>}
      <TextAreaField
        label="Task"
        rows={6}
        required
        data-initial-focus
        value={text}
        onValue={setText}
      />
      <div class="field-grid">
        <SelectField
          label="Project"
          value={projectId ?? ""}
          options={known}
          onValue={(id) => setChosen({ ...chosen, projectId: Number(id) })}
        />
        <SelectField
          label="For"
          value={owner ?? ""}
          options={owners()}
          onValue={(id) => setChosen({ ...chosen, owner: id })}
        />
      </div>
    </FormDialog>
  );
}
