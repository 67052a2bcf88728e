import { CheckChip } from "../checks/CheckChip";
import { PullRequestChip } from "../forge/PullRequestChip";
import { LandingChip } from "../landing/LandingChip";
import { pools } from "../state/collections";
import type { Worktree } from "./store";

/** How a worktree stands, at a glance. */
export function Chips({ worktree }: { worktree: Worktree }) {
  const pool = pools.data.value?.find(({ id }) => id === worktree.pool_id);
  return (
    <div class="work-chips">
      {pool && <span class="badge">Pool {pool.name}</span>}
      {!worktree.is_set_up && <span class="badge warning">Not set up</span>}
      {worktree.problem && (
        <span class="badge warning" title={worktree.problem}>
          Cannot be read
        </span>
      )}
      <CheckChip worktree={worktree} />
      <PullRequestChip worktree={worktree} />
      <LandingChip worktree={worktree} />
    </div>
  );
}
