import type { ComponentChildren } from "preact";
import { useAction } from "../state/action";
import type { Discardable } from "../state/drafts";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { DraftNotice } from "./DraftNotice";
import { ErrorNotice } from "./Notice";

interface FormDialogProps {
  title: string;
  submitLabel: string;
  destructive?: boolean;
  /** It cannot be submitted, and its content says why. */
  disabled?: boolean;
  /** `onSubmit` may lead to a further question, and closes the dialog itself. */
  staysOpen?: boolean;
  /** It outlives Esc and the close button. A submit that succeeds discards it, as does Cancel. */
  draft?: Discardable;
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

/** A dialog that closes when `onSubmit` succeeds, and otherwise keeps the input and says why. */
export function FormDialog(props: FormDialogProps) {
  const { title, submitLabel, destructive, draft, onSubmit, onClose, children } = props;
  const action = useAction();

  function submit(event: Event) {
    event.preventDefault();
    action.run(async () => {
      await onSubmit();
      if (!props.staysOpen) finish();
    });
  }

  function finish() {
    draft?.discard();
    onClose();
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <div class="dialog-body">
          <DraftNotice draft={draft} />
          {children}
          <ErrorNotice error={action.error} />
        </div>
        <footer>
          <Button onClick={finish} data-initial-focus={destructive || undefined}>
            Cancel
          </Button>
          <Button
            type="submit"
            variant={destructive ? "danger" : "primary"}
            busy={action.busy}
            disabled={props.disabled}
          >
            {submitLabel}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
