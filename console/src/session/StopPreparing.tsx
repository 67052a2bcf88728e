import { Square } from "lucide-preact";
import type { Session } from "../api/types";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { toastError } from "../ui/Toasts";
import { stop } from "./lifecycle";

/** Stops a launch that is being prepared. It has an action of its own, since the launch's is busy. */
export function StopPreparing({ session }: { session: Session }) {
  const action = useAction(toastError);
  return (
    <Button icon={Square} busy={action.busy} onClick={() => action.run(() => stop(session))}>
      Stop
    </Button>
  );
}
