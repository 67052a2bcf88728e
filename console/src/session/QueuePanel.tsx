import { isSubmitChord } from "../ui/keys";
import "./queue.css";
import { ArrowDown, ArrowUp, Pencil, Trash2, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { request } from "../api/client";
import type { Prompt } from "../api/types";
import { useAction } from "../state/action";
import { Button, IconButton } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";

/** By session, so that what was typed outlives the panel. */
const drafts = new Map<number, string>();

interface QueuePanelProps {
  sessionId: number;
  queued: Prompt[];
  refresh(): Promise<void>;
  onClose(): void;
}

export function QueuePanel({ sessionId, queued, refresh, onClose }: QueuePanelProps) {
  const [text, setText] = useState(drafts.get(sessionId) ?? "");
  const [editedId, setEditedId] = useState<number>();
  const box = useRef<HTMLTextAreaElement>(null);
  const action = useAction();
  const path = `/sessions/${sessionId}/prompts`;
  const movable = queued.filter(({ kind }) => kind === "message").map(({ id }) => id);
  // A prompt that is typed while it is being edited leaves the words here, to queue anew.
  const edited = queued.find(({ id }) => id === editedId);
  const change = (work: () => Promise<unknown>) => action.run(() => work().finally(refresh));

  useEffect(() => box.current?.focus(), [editedId]);

  function type(words: string) {
    setText(words);
    if (!edited) drafts.set(sessionId, words);
  }

  function edit(prompt?: Prompt) {
    setEditedId(prompt?.id);
    setText(prompt?.text ?? drafts.get(sessionId) ?? "");
  }

  function move(id: number, by: number) {
    const ids = movable.filter((other) => other !== id).toSpliced(movable.indexOf(id) + by, 0, id);
    change(() => request("POST", `${path}/reorder`, { ids }));
  }

  function submit(event: Event) {
    event.preventDefault();
    change(async () => {
      await (edited
        ? request("PATCH", `${path}/${edited.id}`, { text })
        : request("POST", path, { text }));
      if (!edited) drafts.delete(sessionId);
      edit(undefined);
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isSubmitChord(event)) submit(event);
    if (event.key === "Escape") edited ? edit(undefined) : onClose();
  }

  return (
    <aside class="queue" aria-label="Prompt queue" onKeyDown={onKeyDown}>
      <header>
        <h2>Prompt queue</h2>
        <IconButton icon={X} label="Close the queue" onClick={onClose} />
      </header>
      {queued.length === 0 && (
        <p>Prompts wait here, and are sent in order when the agent is idle.</p>
      )}
      <ol>
        {queued.map((prompt) => {
          const place = movable.indexOf(prompt.id);
          return (
            <li key={prompt.id} aria-current={prompt === edited || undefined}>
              <p>{prompt.kind === "boot" ? prompt.label : prompt.text.slice(0, 400)}</p>
              <div class="actions">
                {place > 0 && (
                  <IconButton
                    aria-disabled={action.busy}
                    icon={ArrowUp}
                    label="Earlier"
                    onClick={() => move(prompt.id, -1)}
                  />
                )}
                {place >= 0 && place < movable.length - 1 && (
                  <IconButton
                    aria-disabled={action.busy}
                    icon={ArrowDown}
                    label="Later"
                    onClick={() => move(prompt.id, 1)}
                  />
                )}
                {prompt.kind !== "command" && (
                  <IconButton
                    aria-disabled={action.busy}
                    icon={Pencil}
                    label="Edit"
                    onClick={() => edit(prompt)}
                  />
                )}
                <IconButton
                  aria-disabled={action.busy}
                  icon={Trash2}
                  label="Remove"
                  onClick={() => change(() => request("DELETE", `${path}/${prompt.id}`))}
                />
              </div>
            </li>
          );
        })}
      </ol>
      <form class="field" onSubmit={submit}>
        {editedId && !edited && (
          <small role="status">That prompt has left the queue. Add your change as a new one.</small>
        )}
        <ErrorNotice error={action.error} />
        <textarea
          ref={box}
          rows={4}
          aria-label="Prompt"
          placeholder="What should it do next?"
          required
          value={text}
          onInput={(event) => type(event.currentTarget.value)}
        />
        <div class="actions">
          {edited && <Button onClick={() => edit(undefined)}>Cancel</Button>}
          <Button type="submit" variant="primary" busy={action.busy}>
            {edited ? "Save" : "Add to queue"}
          </Button>
        </div>
      </form>
    </aside>
  );
}
