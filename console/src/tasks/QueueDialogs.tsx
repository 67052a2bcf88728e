import { useState } from "preact/hooks";
import { request } from "../api/client";
import { projects } from "../state/collections";
import { SelectField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

interface QueueDialogProps {
  projectId?: number;
  onClose(): void;
}

function useProject(likeliest?: number) {
  const [id, setId] = useState(likeliest);
  const known = projects.data.value ?? [];
  const project = known.find((one) => one.id === id) ?? known[0];
  const field = (
    <SelectField
      label="Project"
      value={project?.id ?? ""}
      options={known}
      onValue={(chosen) => setId(Number(chosen))}
    />
  );
  return { project, field };
}

export function LimitDialog({ projectId, onClose }: QueueDialogProps) {
  const { project, field } = useProject(projectId);
  const [typed, setTyped] = useState<Record<number, string>>({});
  const id = project?.id ?? 0;
  const limit = typed[id] ?? String(project?.max_running_tasks ?? "");
  const body = { max_running_tasks: Number(limit) };
  return (
    <FormDialog
      title="Tasks at once"
      submitLabel="Save"
      disabled={!project}
      onSubmit={() => request("PATCH", "/projects/{id}", { path: { id }, body })}
      onClose={onClose}
    >
      {field}
      <TextField
        label="Tasks at once"
        hint="Each runs an agent of its own. With 0, the queue holds. Running tasks go on."
        type="number"
        min={0}
        max={50}
        required
        data-initial-focus
        value={limit}
        onValue={(value) => setTyped({ ...typed, [id]: value })}
      />
    </FormDialog>
  );
}

export function CancelQueuedDialog({ projectId, onClose }: QueueDialogProps) {
  const { project, field } = useProject(projectId);
  const body = { project_id: project?.id ?? 0 };
  return (
    <FormDialog
      title="Cancel all queued tasks"
      submitLabel="Empty the queue"
      destructive
      onSubmit={() => request("POST", "/tasks/cancel-queued", { body })}
      onClose={onClose}
    >
      {field}
      <p>This takes everyone's tasks out of the project's queue. Running tasks go on.</p>
    </FormDialog>
  );
}
