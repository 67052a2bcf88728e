import type { ComponentChildren } from "preact";
import { useAction } from "../state/action";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";

interface FormDialogProps {
  title: string;
  submitLabel: string;
  destructive?: boolean;
  /** `onSubmit` may lead to a further question, and closes the dialog itself. */
  staysOpen?: boolean;
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

/** A dialog that closes when `onSubmit` succeeds, and otherwise keeps the input and says why. */
export function FormDialog(props: FormDialogProps) {
  const { title, submitLabel, destructive, onSubmit, onClose, children } = props;
  const action = useAction();

  function submit(event: Event) {
    event.preventDefault();
    action.run(() => onSubmit().then(props.staysOpen ? undefined : onClose));
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <div class="dialog-body">
          {children}
          <ErrorNotice error={action.error} />
        </div>
        <footer>
          <Button onClick={onClose} data-initial-focus={destructive || undefined}>
            Cancel
          </Button>
          <Button type="submit" variant={destructive ? "danger" : "primary"} busy={action.busy}>
            {submitLabel}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
