import "./projects.css";
import { FolderIcon, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import { HostField } from "../hosts/HostField";
import { useAction } from "../state/action";
import { projects } from "../state/collections";
import { useList } from "../state/resource";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/Notice";
import { FolderField } from "./FolderField";

export function AddProject({ onAdded }: { onAdded?(): void }) {
  const [typed, setTyped] = useState("");
  const [hostId, setHostId] = useState<number>();
  const action = useAction();
  const suggestions = useList("/projects/suggestions", { query: { host_id: hostId } }, ["projects"])
    .data.value;

  function add(path: string) {
    action.run(async () => {
      await request("POST", "/projects", { body: { path, host_id: hostId } });
      await projects.refresh();
      onAdded?.();
    });
  }

  function submit(event: Event) {
    event.preventDefault();
    add(typed);
  }

  return (
    <div class="add-project">
      <HostField value={hostId} onValue={setHostId} />
      <form onSubmit={submit}>
        <FolderField
          label="Folder"
          placeholder="~/code/my-project"
          hostId={hostId}
          value={typed}
          onValue={setTyped}
          required
          data-initial-focus
        />
        <Button type="submit" variant="primary" busy={action.busy}>
          Add project
        </Button>
      </form>
      <ErrorNotice error={action.error} />
      {suggestions && suggestions.length > 0 && (
        <section class="suggestions">
          <h3>Folders where you have used Claude Code</h3>
          <div>
            {suggestions.map((folder) => (
              <button type="button" key={folder.path} onClick={() => add(folder.path)}>
                <FolderIcon />
                <strong>{folder.name}</strong>
                <span class="mono truncate">{folder.path}</span>
                <Plus />
              </button>
            ))}
          </div>
        </section>
      )}
    </div>
  );
}

export function AddProjectDialog({ onClose, onAdded }: { onClose(): void; onAdded(): void }) {
  return (
    <Dialog title="Add a project" onClose={onClose}>
      <div class="dialog-body">
        <AddProject onAdded={onAdded} />
      </div>
    </Dialog>
  );
}
