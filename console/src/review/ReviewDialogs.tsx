import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { isRunning } from "../session/state";
import { IconButton } from "../ui/Button";
import { CheckField, TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { plural } from "../ui/words";
import type { Drafts } from "./drafts";
import { lineOf, type ParsedFile } from "./rows";
import type { Checkout } from "./types";

interface SendProps {
  session: Session;
  drafts: Drafts;
  files: ParsedFile[];
  onClose(): void;
}

export function SendDialog({ session, drafts, files, onClose }: SendProps) {
  const [, setParams] = useSearchParams();
  const [note, setNote] = useState("");
  const comments = drafts.written.map((comment) => {
    const now = lineOf(comment, files);
    return { ...comment, line: (comment.removed ? now?.before : now?.after) ?? comment.line };
  });

  async function send() {
    await request("POST", `/sessions/${session.id}/comments`, { comments, note });
    drafts.remove(comments.map(({ id }) => id));
    setParams({}, { replace: true });
  }

  return (
    <FormDialog
      title="Send the review"
      submitLabel="Send as one prompt"
      onSubmit={send}
      onClose={onClose}
    >
      <ol class="review-summary">
        {comments.map(({ id, path, line, text }) => (
          <li key={id}>
            <bdi class="mono">
              {path}:{line}
            </bdi>
            <IconButton icon={Trash2} label="Delete comment" onClick={() => drafts.remove([id])} />
            <p>{text}</p>
          </li>
        ))}
      </ol>
      <TextAreaField
        label="Anything else"
        value={note}
        onValue={setNote}
        rows={2}
        data-initial-focus
      />
      {!isRunning(session) && (
        <Notice tone="info">It waits in the queue until the session is resumed.</Notice>
      )}
    </FormDialog>
  );
}

interface CommitProps {
  session: Session;
  checkout: Checkout;
  onDone(): Promise<void>;
  onClose(): void;
}

export function CommitDialog({ session, checkout, onDone, onClose }: CommitProps) {
  const [message, setMessage] = useState("");
  // As they were on opening, so that nothing is committed unseen.
  const [{ uncommitted, uncommitted_count }] = useState(checkout);
  const [paths, setPaths] = useState(() =>
    uncommitted.filter((file) => !file.is_earlier).map(({ path }) => path),
  );
  const chosen = new Set(paths);
  const commit = () =>
    request("POST", `/sessions/${session.id}/commit`, { message, paths }).then(onDone);

  return (
    <FormDialog
      title={`Commit to ${checkout.branch ?? "no branch"}`}
      submitLabel={`Commit ${plural(paths.length, "file")}`}
      onSubmit={commit}
      onClose={onClose}
    >
      <TextAreaField
        label="Message"
        value={message}
        onValue={setMessage}
        required
        data-initial-focus
      />
      <fieldset class="review-choices" aria-label="Files">
        {uncommitted.map(({ path, is_earlier }) => (
          <CheckField
            key={path}
            label={<bdi class="mono">{path}</bdi>}
            hint={is_earlier ? "changed before the launch" : undefined}
            checked={chosen.has(path)}
            onValue={(isOn) =>
              setPaths(isOn ? [...paths, path] : paths.filter((one) => one !== path))
            }
          />
        ))}
      </fieldset>
      {uncommitted_count > uncommitted.length && (
        <Notice tone="warning">
          {plural(uncommitted_count - uncommitted.length, "more file")} stay uncommitted.
        </Notice>
      )}
      {session.activity === "working" && (
        <Notice tone="warning">The agent is still working on these files.</Notice>
      )}
    </FormDialog>
  );
}
