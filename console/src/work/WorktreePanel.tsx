import "./panel.css";
import { CheckSection } from "../checks/CheckSection";
import { PullRequestSection } from "../forge/PullRequestSection";
import { LandingSection } from "../landing/LandingSection";
import { Notice } from "../ui/Notice";
import { ChangesSection } from "./Changes";
import { ConflictsSection } from "./Conflicts";
import type { Worktree } from "./store";

/** All that stands between a worktree and its base. */
export function WorktreePanel({ worktree }: { worktree: Worktree }) {
  return (
    <div class="work-panel">
      {worktree.problem && <Notice tone="warning">{worktree.problem}</Notice>}
      <ChangesSection worktree={worktree} />
      <ConflictsSection worktree={worktree} />
      <CheckSection worktree={worktree} />
      <PullRequestSection worktree={worktree} />
      <LandingSection worktree={worktree} />
    </div>
  );
}
