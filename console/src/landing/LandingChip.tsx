import { type Worktree, worktrees } from "../work/store";

const CAUSES: Record<string, string> = {
  conflict: "Blocked by a conflict",
  check: "Blocked by the check",
};

/** How many entries go before this worktree's, in the queue for its base. */
export function entriesAhead({ project_id, base, landing }: Worktree): number {
  const queue = worktrees.data.value?.filter(
    (other) => other.state === "landing" && other.project_id === project_id && other.base === base,
  );
  return queue?.filter((other) => (other.landing?.id ?? 0) < (landing?.id ?? 0)).length ?? 0;
}

export function LandingChip({ worktree }: { worktree: Worktree }) {
  const { landing } = worktree;
  switch (landing?.state) {
    case "queued": {
      const label = landing.detail ? "Waiting" : `No. ${entriesAhead(worktree) + 1} in the queue`;
      return <span class="badge info">{label}</span>;
    }
    case "checking":
      return <span class="badge info">Checking the merge</span>;
    case "pushing":
      return <span class="badge info">Pushing</span>;
    case "blocked":
      return <span class="badge error">{CAUSES[landing.cause] ?? "Blocked"}</span>;
    default:
      return null;
  }
}
