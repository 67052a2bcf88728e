import { Download, ImageOff, Pen, RefreshCw, SendHorizontal, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { type ApiError, request } from "../api/client";
import { Consequences } from "../deletion/Consequences";
import { useAction } from "../state/action";
import { useForm } from "../state/form";
import { useRead } from "../state/resource";
import { Button, IconButton } from "../ui/Button";
import { formatBytes } from "../ui/bytes";
import { CopyBlock } from "../ui/CopyBlock";
import { Dialog } from "../ui/Dialog";
import { formatMoment } from "../ui/Elapsed";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { Editor } from "./Editor";
import { SendDialog } from "./SendDialog";
import { imageUrl, type Screenshot } from "./uploads";

export function titleOf({ note, ai_description, id }: Screenshot): string {
  return note || ai_description || `Screenshot ${id}`;
}

interface DialogProps {
  id: number;
  onTag(tag: string): void;
  onClose(): void;
}

export function ScreenshotDialog({ id, onTag, onClose }: DialogProps) {
  const { data, error, refresh } = useRead("/screenshots/{id}", { path: { id } }, ["screenshots"]);
  const [step, setStep] = useState<"annotate" | "send" | "delete">();
  const [isFileGone, setFileGone] = useState(false);
  const back = () => setStep(undefined);
  const screenshot = data.value;
  if (error.value && (!screenshot || error.value.code === "NOT_FOUND")) {
    return <Unavailable error={error.value} onClose={onClose} />;
  }
  if (!screenshot) return null;
  const { width, height, size, created_by, created_at } = screenshot;

  return (
    <>
      <Dialog title={titleOf(screenshot)} onClose={onClose}>
        <div class="viewer-bar">
          <span class="truncate">
            {width} × {height} · {formatBytes(size)} · {created_by} · {formatMoment(created_at)}
          </span>
          <div class="actions">
            <Button icon={Pen} onClick={() => setStep("annotate")}>
              Annotate
            </Button>
            <a class="button" download href={imageUrl(screenshot, "image")}>
              <Download /> Download
            </a>
            <Button variant="primary" icon={SendHorizontal} onClick={() => setStep("send")}>
              Send
            </Button>
            <IconButton icon={Trash2} label="Delete" onClick={() => setStep("delete")} />
          </div>
        </div>
        <div class="screenshot">
          <div class="viewer-picture">
            {isFileGone ? (
              <Empty icon={ImageOff}>
                Its file was not found. Delete this screenshot, and add the image again.
              </Empty>
            ) : (
              <img
                src={imageUrl(screenshot, "image")}
                alt={titleOf(screenshot)}
                onError={() => setFileGone(true)}
              />
            )}
          </div>
          <Facts screenshot={screenshot} onTag={onTag} refresh={refresh} />
        </div>
      </Dialog>
      {step === "annotate" && <Editor screenshot={screenshot} onSaved={refresh} onClose={back} />}
      {step === "send" && (
        <SendDialog
          screenshots={[screenshot]}
          onChange={(left) => (left.length ? refresh() : back())}
        />
      )}
      {step === "delete" && (
        <FormDialog
          title="Delete screenshot"
          submitLabel="Delete"
          destructive
          onSubmit={() => request("DELETE", "/screenshots/{id}", { path: { id } }).then(onClose)}
          onClose={back}
        >
          <p>Its file and its original go too, and cannot be recovered.</p>
          <Consequences kind="screenshot" id={id} />
        </FormDialog>
      )}
    </>
  );
}

function Unavailable({ error, onClose }: { error: ApiError; onClose(): void }) {
  const isMissing = error.code === "NOT_FOUND";
  return (
    <Dialog title={isMissing ? "Not found" : "Cannot open this"} onClose={onClose}>
      <div class="dialog-body">
        <p>
          {isMissing ? "There is no such screenshot. It may have been deleted." : error.message}
        </p>
        <div class="actions">
          <Button onClick={onClose}>Back to the screenshots</Button>
        </div>
      </div>
    </Dialog>
  );
}

interface FactsProps {
  screenshot: Screenshot;
  onTag(tag: string): void;
  refresh(): Promise<void>;
}

function Facts({ screenshot, onTag, refresh }: FactsProps) {
  const { id, ai_description, ai_tags, visible_text, tag_status, tag_error, context } = screenshot;
  const form = useForm({ draft: `note.${id}`, row: screenshot, fields: { note: String } });
  const note = form.bind("note");
  const action = useAction();
  const saveNote = () => action.run(() => form.patch("/screenshots/{id}", { id }));
  const tag = () =>
    action.run(() => request("POST", "/screenshots/{id}/tag", { path: { id } }).then(refresh));
  const tagButton = (label: string) => (
    <Button icon={RefreshCw} onClick={tag}>
      {label}
    </Button>
  );

  return (
    <aside class="dialog-body">
      <TextField
        label="Note"
        maxLength={2000}
        {...note}
        onChange={note.clash ? undefined : saveNote}
      />
      {form.isEdited && (form.isRestored || action.error) && (
        <div class="actions">
          <Button variant="primary" busy={action.busy} onClick={saveNote}>
            Save the note
          </Button>
          <Button onClick={form.discard}>Discard</Button>
        </div>
      )}
      <ErrorNotice error={action.error} />
      {context && <p>{context}</p>}
      {tag_status === "failed" && (
        <Notice tone="error" actions={tagButton("Retry")}>
          Tagging failed. {tag_error}
        </Notice>
      )}
      {tag_status === "off" && (
        <Notice tone="info" actions={tagButton("Tag it now")}>
          The tagger was off.
        </Notice>
      )}
      {["pending", "working"].includes(tag_status) && <Notice tone="info">Tagging…</Notice>}
      {ai_description && <p>{ai_description}</p>}
      {(screenshot.category || ai_tags.length > 0) && (
        <div class="tag-list">
          {screenshot.category && <span class="badge">{screenshot.category}</span>}
          {ai_tags.map((name) => (
            <button key={name} type="button" class="badge info" onClick={() => onTag(name)}>
              {name}
            </button>
          ))}
        </div>
      )}
      {visible_text && <Copyable label="Visible text" text={visible_text} />}
      <Copyable label="Path on the server" text={screenshot.path} />
      {screenshot.tag_cost_usd > 0 && (
        <small>Tagging cost ${screenshot.tag_cost_usd.toFixed(4)}.</small>
      )}
    </aside>
  );
}

function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <div class="field">
      <small>{label}</small>
      <CopyBlock text={text} what={label} />
    </div>
  );
}
