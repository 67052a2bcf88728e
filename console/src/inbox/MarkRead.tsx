import { Check } from "lucide-preact";
import { markRead } from "../attention/unread";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { useSteady } from "../ui/steady";
import { toastError } from "../ui/Toasts";

interface MarkReadProps {
  sessionId: number;
  turnId: number;
  /** Changes whenever the button moves on the page. */
  place: unknown;
}

/** The button that marks one turn as read. The R key presses it. */
export function MarkRead({ sessionId, turnId, place }: MarkReadProps) {
  const marking = useAction(toastError);
  const steady = useSteady(`${place} ${turnId}`);
  return (
    <Button
      icon={Check}
      data-action="read"
      aria-disabled={!steady}
      busy={marking.busy}
      onClick={() => steady && marking.run(() => markRead(sessionId, turnId))}
    >
      Mark read
    </Button>
  );
}
