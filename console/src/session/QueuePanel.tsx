import { useDraft } from "../state/drafts";
import { useForm } from "../state/form";
import { ClashNote } from "../ui/Field";
import { isSubmitChord } from "../ui/keys";
import { useSteady } from "../ui/steady";
import "./queue.css";
import { ArrowDown, ArrowUp, Pencil, Trash2, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { request } from "../api/client";
import type { Prompt, Session } from "../api/types";
import { useCommandMenu } from "../conversation/CommandMenu";
import { commandOf, isLikeCommand } from "../conversation/completion";
import { useAction } from "../state/action";
import { Button, IconButton } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { usePromptHold } from "./promptHold";
import { QueuePauseButton } from "./QueuePauseButton";

interface QueuePanelProps {
  session: Session;
  queued: Prompt[];
  refresh(): Promise<void>;
  onClose(): void;
}

export function QueuePanel({ session, queued, refresh, onClose }: QueuePanelProps) {
  const sessionId = session.id;
  const draft = useDraft(`queue.${sessionId}`, "");
  const [editing, setEditing] = useState<Prompt>();
  const box = useRef<HTMLTextAreaElement>(null);
  const action = useAction();
  const movable = queued.filter(({ is_movable }) => is_movable).map(({ id }) => id);
  // A prompt that is typed while it is being edited leaves the words here, to queue anew.
  const edited = queued.find(({ id }) => id === editing?.id);
  const form = useForm({
    draft: `queued.${editing?.id}`,
    row: edited ?? editing ?? {},
    fields: { text: String },
  });
  const field = editing
    ? form.bind("text")
    : { value: draft.value, onValue: draft.set, clash: undefined };
  const completion = useCommandMenu({
    sessionId,
    box,
    text: editing ? "" : field.value,
    onText: field.onValue,
  });
  const isCommand = !editing && Boolean(commandOf(field.value, completion.commands ?? []));
  const isSteady = useSteady(queued.map(({ id }) => id).join());
  const change = (work: () => Promise<unknown>) => action.run(() => work().finally(refresh));

  usePromptHold(sessionId, edited?.id);
  useEffect(() => box.current?.focus(), [editing]);

  function stopEditing() {
    form.discard();
    setEditing(undefined);
  }

  function remove(id: number) {
    if (isSteady)
      change(() =>
        request("DELETE", "/sessions/{session_id}/prompts/{id}", {
          path: { session_id: sessionId, id },
        }),
      );
  }

  function move(id: number, by: number) {
    const ids = movable.filter((other) => other !== id).toSpliced(movable.indexOf(id) + by, 0, id);
    change(() =>
      request("POST", "/sessions/{session_id}/prompts/reorder", {
        path: { session_id: sessionId },
        body: { ids },
      }),
    );
  }

  function submit(event: Event, kind?: "command") {
    event.preventDefault();
    const text = field.value;
    // A new prompt does not wait for the list, or the next one would be ignored until that came.
    const run = editing ? change : (work: () => Promise<void>) => action.run(work).then(refresh);
    run(async () => {
      await (edited
        ? form.patch("/sessions/{session_id}/prompts/{id}", {
            session_id: sessionId,
            id: edited.id,
          })
        : request("POST", "/sessions/{session_id}/prompts", {
            path: { session_id: sessionId },
            body: { text, kind },
          }));
      if (editing) stopEditing();
      // What was typed while the request was under way stays.
      else draft.set((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isSubmitChord(event)) return submit(event, isCommand ? "command" : undefined);
    if (event.target === box.current && completion.takesKey(event)) return;
    if (event.key === "Escape") edited ? setEditing(undefined) : onClose();
  }

  return (
    <aside class="queue" aria-label="Prompt queue" onKeyDown={onKeyDown}>
      <header>
        <h2>Prompt queue</h2>
        <QueuePauseButton session={session} />
        <IconButton icon={X} label="Close the queue" onClick={onClose} />
      </header>
      {session.queue_paused && (
        <Notice tone="warning">
          <strong>The queue is paused</strong>
          <p>{session.queue_paused}</p>
        </Notice>
      )}
      {queued.length === 0 && (
        <p>Prompts wait here, and are sent in order when the agent is idle.</p>
      )}
      <ol>
        {queued.map((prompt) => {
          const place = movable.indexOf(prompt.id);
          return (
            <li key={prompt.id} aria-current={prompt === edited || undefined}>
              <p class={prompt.kind === "command" ? "mono" : undefined}>
                {prompt.kind === "boot" ? prompt.label : prompt.text.slice(0, 400)}
              </p>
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
                    onClick={() => setEditing(prompt)}
                  />
                )}
                <IconButton
                  aria-disabled={action.busy || !isSteady}
                  icon={Trash2}
                  label="Remove"
                  onClick={() => remove(prompt.id)}
                />
              </div>
            </li>
          );
        })}
      </ol>
      <form class="field" onSubmit={submit}>
        {edited && <small role="status">The queue waits at this prompt while you edit it.</small>}
        {editing && !edited && (
          <small role="status">That prompt has left the queue. Add your change as a new one.</small>
        )}
        <ErrorNotice error={action.error} />
        <textarea
          ref={box}
          rows={4}
          aria-label="Prompt"
          placeholder="What should it do next?"
          required
          {...completion.boxProps}
          value={field.value}
          onInput={(event) => field.onValue(event.currentTarget.value)}
        />
        {completion.menu}
        <ClashNote clash={field.clash} />
        <div class="actions">
          {editing && <Button onClick={stopEditing}>Cancel</Button>}
          {!editing && isLikeCommand(field.value.trim()) && (
            <Button
              variant={isCommand ? "primary" : undefined}
              aria-disabled={action.busy}
              onClick={(event) => submit(event, "command")}
            >
              Add as a command
            </Button>
          )}
          <Button type="submit" variant={isCommand ? undefined : "primary"} busy={action.busy}>
            {edited ? "Save" : isCommand ? "Add as text" : "Add to queue"}
          </Button>
        </div>
      </form>
    </aside>
  );
}
