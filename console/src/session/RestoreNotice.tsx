import { RotateCcw } from "lucide-preact";
import { request } from "../api/client";
import { useAction } from "../state/action";
import { sessions } from "../state/collections";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { toast, toastError } from "../ui/Toasts";
import "./restore.css";

/** After a reboot: one click brings back all that was running. */
export function RestoreNotice() {
  const count = sessions.data.value?.filter((session) => session.interrupted).length;
  const action = useAction(toastError);
  if (!count) return null;

  async function restore() {
    const { failed } = await request("POST", "/sessions/restore");
    if (failed.length) toast(failed.map(({ title, error }) => `${title}: ${error}`).join("\n"));
    await sessions.refresh();
  }

  const leave = () => request("DELETE", "/sessions/restore").then(sessions.refresh);
  const actions = (
    <>
      <Button onClick={() => action.run(leave)}>Leave stopped</Button>
      <Button
        variant="primary"
        icon={RotateCcw}
        busy={action.busy}
        onClick={() => action.run(restore)}
      >
        Restore all
      </Button>
    </>
  );
  return (
    <div class="restore-notice">
      <Notice tone="info" actions={actions}>
        {count === 1 ? "A running session was" : `${count} running sessions were`} interrupted.
      </Notice>
    </div>
  );
}
