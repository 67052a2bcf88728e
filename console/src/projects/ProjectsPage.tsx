import { FileStack, Folder, Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Project } from "../api/types";
import { canOperate } from "../bootstrap";
import { CHECK_FIELDS, CheckFields } from "../checks/CheckFields";
import { Consequences } from "../deletion/Consequences";
import { HostBadge } from "../hosts/HostBadge";
import { openLauncher } from "../launcher/Launcher";
import { ProjectWorktrees } from "../review/Worktrees";
import { isRunning } from "../session/state";
import { projects, sessions } from "../state/collections";
import { useForm } from "../state/form";
import { Button, IconButton, IconLink } from "../ui/Button";
import { TextAreaField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page, Row } from "../ui/Page";
import { AddProjectDialog } from "./AddProject";
import { FolderField } from "./FolderField";

export function ProjectsPage() {
  const [adding, setAdding] = useState(false);
  const stopAdding = () => setAdding(false);
  const isSpread = projects.data.value?.some(({ host_id }) => host_id);
  const lead = `Folders on this server${isSpread ? " and its hosts" : ""} that agents work in.`;
  const addButton = canOperate && (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      New project
    </Button>
  );

  return (
    <Page title="Projects" lead={lead} actions={addButton}>
      <ErrorNotice error={projects.error.value} />
      {projects.data.value?.length === 0 && <Empty icon={Folder}>No projects yet.</Empty>}
      <ul class="rows">
        {projects.data.value?.map((project) => (
          <ProjectRow key={project.id} project={project} />
        ))}
      </ul>
      {adding && <AddProjectDialog onClose={stopAdding} onAdded={stopAdding} />}
    </Page>
  );
}

function ProjectRow({ project }: { project: Project }) {
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = () => setDialog(undefined);
  const own = (sessions.data.value ?? []).filter((session) => session.project_id === project.id);
  const running = own.filter(isRunning).length;

  const title = (
    <>
      {project.name}
      <HostBadge of={project} />
      {running > 0 && <span class="badge success">{running} running</span>}
      {!project.exists && <span class="badge error">Folder is missing</span>}
    </>
  );
  const actions = canOperate && (
    <>
      <IconLink
        href={`/artifacts?project=${project.id}`}
        icon={FileStack}
        label={`Artifacts of ${project.name}`}
      />
      <IconButton icon={Pencil} label={`Edit ${project.name}`} onClick={() => setDialog("edit")} />
      <IconButton
        icon={Trash2}
        label={`Remove ${project.name}`}
        onClick={() => setDialog("remove")}
      />
      <Button onClick={() => openLauncher({ projectId: project.id })}>Launch</Button>
    </>
  );

  return (
    <Row icon={Folder} title={title} detail={<code>{project.path}</code>} actions={actions}>
      <ProjectWorktrees projectId={project.id} />
      {dialog === "edit" && <EditDialog project={project} onClose={close} />}
      {dialog === "remove" && <RemoveDialog project={project} onClose={close} />}
    </Row>
  );
}

interface DialogProps {
  project: Project;
  onClose(): void;
}

function EditDialog({ project, onClose }: DialogProps) {
  const form = useForm({
    draft: `project.${project.id}`,
    row: project,
    fields: { name: String, path: String, worktree_setup: String, ...CHECK_FIELDS },
  });
  const save = () => form.patch("/projects/{id}", { id: project.id }).then(projects.refresh);

  return (
    <FormDialog
      title="Edit project"
      submitLabel="Save"
      draft={form}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" {...form.bind("name")} required data-initial-focus />
      <FolderField label="Folder" hostId={project.host_id} {...form.bind("path")} required />
      <TextAreaField
        class="mono"
        label="Worktree set-up command"
        hint="Runs once in each new worktree, before the agent starts. $PROJECT_DIR is the folder above."
        placeholder={'cp "$PROJECT_DIR/.env" . && npm ci'}
        rows={2}
        spellcheck={false}
        {...form.bind("worktree_setup")}
      />
      <CheckFields bind={form.bind} />
    </FormDialog>
  );
}

function RemoveDialog({ project, onClose }: DialogProps) {
  const remove = () =>
    request("DELETE", "/projects/{id}", { path: { id: project.id } }).then(projects.refresh);
  return (
    <FormDialog
      title="Remove project"
      submitLabel="Remove"
      destructive
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        <strong>{project.name}</strong> and its sessions leave Commander. The folder is not touched.
      </p>
      <Consequences kind="project" id={project.id} />
    </FormDialog>
  );
}
