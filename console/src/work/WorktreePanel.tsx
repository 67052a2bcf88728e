import "./panel.css";
import { PanelSection } from "./PanelSection";
import type { Worktree } from "./store";

/** All that stands between a worktree and its base. */
export function WorktreePanel({ worktree }: { worktree: Worktree }) {
  return (
    <div class="work-panel">
      <PanelSection title="Changes" summary={`${worktree.ahead} ahead of ${worktree.base}`} />
      {/* Then its check, its pull request and its landing. */}
    </div>
  );
}
