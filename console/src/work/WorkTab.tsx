import type { Session } from "../api/types";
import { useWorktreeOf } from "./store";
import { WorktreePanel } from "./WorktreePanel";

export function WorkTab({ session }: { session: Session }) {
  const worktree = useWorktreeOf(session);
  if (!worktree) return null;
  return (
    <div class="work-tab">
      <WorktreePanel worktree={worktree} />
    </div>
  );
}
