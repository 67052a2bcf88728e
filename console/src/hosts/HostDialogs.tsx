import { request } from "../api/client";
import type { Host, Session } from "../api/types";
import { Consequences } from "../deletion/Consequences";
import { hosts } from "../state/collections";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { plural } from "../ui/words";

interface HostDialogProps {
  host: Host;
  running: Session[];
  onClose(): void;
}

export function LoseDialog({ host, running, onClose }: HostDialogProps) {
  const lose = () =>
    request("POST", "/hosts/{id}/lose", { path: { id: host.id } }).then(hosts.refresh);
  return (
    <FormDialog
      title="Declare the host lost"
      submitLabel="Declare lost"
      destructive
      onSubmit={lose}
      onClose={onClose}
    >
      <p>
        Commander stops trying to reach <strong>{host.name}</strong>. What it has mirrored stays in
        history, search and usage.
      </p>
      {running.length > 0 && (
        <Notice tone="warning">
          <strong>This ends {plural(running.length, "session")}</strong>
          <p>{running.map(({ title }) => title).join(", ")}</p>
          <p>
            If the machine is still up, their agents run and spend until Commander reaches it again.
          </p>
        </Notice>
      )}
    </FormDialog>
  );
}

export function RemoveDialog({ host, onClose }: HostDialogProps) {
  const remove = () =>
    request("DELETE", "/hosts/{id}", { path: { id: host.id } }).then(hosts.refresh);
  return (
    <FormDialog
      title="Remove host"
      submitLabel="Remove"
      destructive
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        <strong>{host.name}</strong> leaves Commander. Nothing on that machine is removed.
      </p>
      <Consequences kind="host" id={host.id} />
    </FormDialog>
  );
}
