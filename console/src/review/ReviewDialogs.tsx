import { Trash2 } from "lucide-preact";
import { useSearchParams } from "wouter-preact";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { isRunning } from "../session/state";
import { useDraft } from "../state/drafts";
import { IconButton } from "../ui/Button";
import { TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import type { Drafts } from "./drafts";
import { lineOf, type ParsedFile } from "./rows";

interface SendProps {
  session: Session;
  drafts: Drafts;
  files: ParsedFile[];
  onClose(): void;
}

export function SendDialog({ session, drafts, files, onClose }: SendProps) {
  const [, setParams] = useSearchParams();
  const draft = useDraft(`review.${session.id}`, "");
  const { value: note, set: setNote } = draft;
  const comments = drafts.written.map((comment) => {
    const now = lineOf(comment, files);
    return { ...comment, line: (comment.removed ? now?.before : now?.after) ?? comment.line };
  });

  async function send() {
    await request("POST", "/sessions/{session_id}/comments", {
      path: { session_id: session.id },
      body: { comments, note },
    });
    drafts.remove(comments.map(({ id }) => id));
    setParams({}, { replace: true });
  }

  return (
    <FormDialog
      title="Send the review"
      draft={draft}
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
