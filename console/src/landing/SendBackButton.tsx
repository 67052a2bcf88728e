import { CornerUpLeft } from "lucide-preact";
import { request } from "../api/client";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { toastError } from "../ui/Toasts";
import { type Worktree, worktrees } from "../work/store";

/** Whether its agent has yet to hear why it is blocked, and has not committed since. */
export function goesBack({ landing, author_id, head }: Worktree): boolean {
  const isUnchanged = !head || head === landing?.commit;
  return !!landing?.can_go_back && !landing.sent_back_at && author_id !== null && isUnchanged;
}

export function SendBackButton({ worktree, variant }: { worktree: Worktree; variant?: "primary" }) {
  const action = useAction(toastError);
  if (!worktree.landing || !goesBack(worktree)) return null;
  const path = { id: worktree.landing.id };
  const send = () =>
    request("POST", "/landings/{id}/send-back", { path }).finally(worktrees.refresh);
  return (
    <Button
      variant={variant}
      icon={CornerUpLeft}
      busy={action.busy}
      onClick={() => action.run(send)}
    >
      Send back
    </Button>
  );
}
