import { Chips } from "./Chips";
import type { Worktree } from "./store";
import { WorktreePanel } from "./WorktreePanel";

export function WorkRow({ worktree }: { worktree: Worktree }) {
  return (
    <li>
      {worktree.title}
      <Chips worktree={worktree} />
      <div class="actions" />
      <WorktreePanel worktree={worktree} />
    </li>
  );
}
