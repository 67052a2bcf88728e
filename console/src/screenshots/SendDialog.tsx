import { Pen, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { request } from "../api/client";
import { SessionField, useSessionChoice } from "../session/SessionField";
import { useDraft } from "../state/drafts";
import { Button, IconButton } from "../ui/Button";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Editor } from "./Editor";
import { imageUrl, type Screenshot } from "./uploads";

interface SendDialogProps {
  screenshots: Screenshot[];
  /** Without it, the dialog asks for one. */
  sessionId?: number;
  /** An empty list closes the dialog. */
  onChange(screenshots: Screenshot[]): void;
}

export function SendDialog({ screenshots, sessionId, onChange }: SendDialogProps) {
  const [path, navigate] = useLocation();
  const choice = useSessionChoice(sessionId, screenshots[0]?.session_id);
  const draft = useDraft(`attachment.${sessionId ?? "any"}`, "");
  const { value: text, set: setText } = draft;
  const [editing, setEditing] = useState<Screenshot>();

  async function send() {
    const session_id = choice.required();
    await request("POST", "/sessions/{session_id}/screenshots", {
      path: { session_id },
      body: { screenshot_ids: screenshots.map(({ id }) => id), text },
    });
    const page = `/sessions/${session_id}`;
    if (path !== page) navigate(page);
  }

  return (
    <>
      <FormDialog
        title="Send to the agent"
        draft={draft}
        submitLabel="Send"
        onSubmit={send}
        onClose={() => onChange([])}
      >
        <ul class="attachments">
          {screenshots.map((screenshot) => (
            <li key={screenshot.id}>
              <img src={imageUrl(screenshot, "thumbnail")} alt="What will be sent" />
              <div class="actions">
                <Button icon={Pen} onClick={() => setEditing(screenshot)}>
                  Annotate
                </Button>
                {screenshots.length > 1 && (
                  <IconButton
                    icon={X}
                    label="Leave out"
                    onClick={() => onChange(screenshots.filter((other) => other !== screenshot))}
                  />
                )}
              </div>
            </li>
          ))}
        </ul>
        {!sessionId && <SessionField choice={choice} />}
        <TextField
          label="Message"
          hint="It joins the queue, and is typed when the agent is idle."
          data-initial-focus
          value={text}
          onValue={setText}
        />
      </FormDialog>
      {editing && (
        <Editor
          screenshot={editing}
          onSaved={(saved) =>
            onChange(screenshots.map((one) => (one.id === saved.id ? saved : one)))
          }
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}
