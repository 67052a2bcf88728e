import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { Consequences } from "../deletion/Consequences";
import { useAction } from "../state/action";
import { sessions } from "../state/collections";
import { useForm } from "../state/form";
import { Button } from "../ui/Button";
import { CopyBlock } from "../ui/CopyBlock";
import { Dialog } from "../ui/Dialog";
import { formatMoment } from "../ui/Elapsed";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Ledger } from "../ui/Ledger";
import { ErrorNotice, Warnings } from "../ui/Notice";
import { StopChildrenField } from "./Family";
import { type ClosePolicy, setArchived, stop } from "./lifecycle";
import { isRunning, isShell } from "./state";

interface Props {
  session: Session;
  onClose(): void;
}

export function DetailsDialog({ session, onClose }: Props) {
  const facts = {
    Folder: session.cwd,
    Account: session.account_name,
    "Acting model": session.model,
    "Model asked for": session.launch_model,
    Conversation: !isShell(session) && session.claude_session_id,
    Process: session.pid,
    Owner: session.owner,
    Launched: session.launched_at && formatMoment(session.launched_at),
  };

  return (
    <Dialog title="Session details" onClose={onClose}>
      <div class="dialog-body">
        <Warnings warnings={session.warnings} />
        <Ledger facts={facts} />
        {session.command && <CopyBlock what="Command" text={session.command} />}
      </div>
    </Dialog>
  );
}

export function RenameDialog({ session, onClose }: Props) {
  const form = useForm({ draft: `title.${session.id}`, row: session, fields: { title: String } });
  const rename = () => form.patch("/sessions/{id}", { id: session.id }).then(sessions.refresh);

  return (
    <FormDialog
      title="Rename session"
      submitLabel="Save"
      draft={form}
      onSubmit={rename}
      onClose={onClose}
    >
      <TextField
        label="Title"
        {...form.bind("title")}
        onFocus={(event) => event.currentTarget.select()}
        required
        data-initial-focus
      />
    </FormDialog>
  );
}

export function CloseDialog({ session, policy, onClose }: Props & { policy: ClosePolicy }) {
  const [, navigate] = useLocation();
  const action = useAction();
  const [children, setChildren] = useState(true);
  const minutes = policy.park_after_minutes;

  function archive(stopFirst: boolean) {
    action.run(async () => {
      if (stopFirst) await stop(session, { children });
      await setArchived(session, { archived: true });
      navigate("/");
    });
  }

  return (
    <Dialog title="Close session" onClose={onClose}>
      <form onSubmit={(event) => event.preventDefault()}>
        <div class="dialog-body">
          <p>
            <strong>{session.title}</strong> moves to Archived, where you can resume it. Unless you
            stop it now, it keeps running
            {minutes !== null && ` until it has been idle and quiet for ${minutes} min`}.
          </p>
          <StopChildrenField session={session} checked={children} onValue={setChildren} />
          <ErrorNotice error={action.error} />
        </div>
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button onClick={() => archive(true)}>Stop and archive</Button>
          <Button
            variant="primary"
            busy={action.busy}
            data-initial-focus
            onClick={() => archive(false)}
          >
            Archive
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

export function DeleteDialog({ session, onClose }: Props) {
  const [, navigate] = useLocation();
  const [children, setChildren] = useState(true);

  async function remove() {
    if (isRunning(session) || session.has_children) await stop(session, { children });
    await request("DELETE", "/sessions/{id}", { path: { id: session.id } });
    navigate("/");
    await sessions.refresh();
  }

  return (
    <FormDialog
      title="Delete session"
      submitLabel={isRunning(session) ? "Stop and delete" : "Delete"}
      destructive
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        <strong>{session.title}</strong> leaves the list. The project's files and Claude Code's
        transcript stay where they are.
      </p>
      <Consequences kind="session" id={session.id} />
      <StopChildrenField session={session} checked={children} onValue={setChildren} />
    </FormDialog>
  );
}
