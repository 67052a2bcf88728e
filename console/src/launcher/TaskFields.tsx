import { ListTree, Plus, X } from "lucide-preact";
import { useRef } from "preact/hooks";
import type { ApiError } from "../api/client";
import { Button, IconButton } from "../ui/Button";
import { DraftNotice } from "../ui/DraftNotice";
import { Field } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { linesOf, MOST_TASKS, type Tasks } from "./tasks";

interface TaskFieldsProps {
  tasks: Tasks;
  /** Why each was not launched, by its key. */
  failures: Map<string, ApiError>;
  isLaunching: boolean;
  takesFocus: boolean;
}

export function TaskFields({ tasks, failures, isLaunching, takesFocus }: TaskFieldsProps) {
  const fields = useRef<HTMLDivElement>(null);
  const [first] = tasks.all;
  const isSeveral = tasks.all.length > 1;
  const lines = first && !isSeveral ? linesOf(first.text).length : 0;

  /** The button that was pressed may go, and the focus must stay in the form. */
  function thenFocusLast(change: () => void) {
    change();
    setTimeout(() => [...(fields.current?.querySelectorAll("textarea") ?? [])].at(-1)?.focus());
  }

  return (
    <div class="launcher-tasks" ref={fields}>
      <DraftNotice draft={tasks.draft} />
      {tasks.all.map(({ key, text }, index) => (
        <div class="launcher-task" key={key}>
          <Field label={index ? `Task ${index + 1}` : "Task"}>
            {(control) => (
              <textarea
                data-initial-focus={(takesFocus && !index) || undefined}
                rows={isSeveral ? 2 : 3}
                value={text}
                readOnly={isLaunching}
                placeholder={
                  isSeveral
                    ? "It gets a session of its own."
                    : "What should it do first? You can also tell it later."
                }
                onInput={({ currentTarget }) =>
                  tasks.change(key, { text: currentTarget.value, sessionId: undefined })
                }
                {...control}
              />
            )}
          </Field>
          {isSeveral && !isLaunching && (
            <IconButton
              icon={X}
              label={`Remove task ${index + 1}`}
              onClick={() => thenFocusLast(() => tasks.remove(key))}
            />
          )}
          <ErrorNotice error={failures.get(key)} />
        </div>
      ))}
      <div class="launcher-task-actions">
        <Button
          variant="quiet"
          icon={Plus}
          disabled={isLaunching || tasks.all.length >= MOST_TASKS}
          onClick={() => thenFocusLast(tasks.add)}
        >
          Add another
        </Button>
        {first && lines > 1 && lines <= MOST_TASKS && (
          <Button
            variant="quiet"
            icon={ListTree}
            disabled={isLaunching}
            onClick={() => thenFocusLast(() => tasks.split(first))}
          >
            Split into {lines} tasks
          </Button>
        )}
      </div>
    </div>
  );
}
