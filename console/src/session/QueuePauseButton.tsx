import { Pause, Play } from "lucide-preact";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { useAction } from "../state/action";
import { sessions } from "../state/collections";
import { Button } from "../ui/Button";
import { toastError } from "../ui/Toasts";

/** Pauses a session's queue, or lets a paused one go on. */
export function QueuePauseButton({ session }: { session: Session }) {
  const action = useAction(toastError);
  const isPaused = session.queue_paused !== null;

  async function toggle() {
    const path = { session_id: session.id };
    await request("POST", `/sessions/{session_id}/prompts/${isPaused ? "resume" : "pause"}`, {
      path,
    });
    await sessions.refresh();
  }

  return (
    <Button
      variant="quiet"
      icon={isPaused ? Play : Pause}
      busy={action.busy}
      onClick={() => action.run(toggle)}
    >
      {isPaused ? "Resume queue" : "Pause queue"}
    </Button>
  );
}
