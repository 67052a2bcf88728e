import { GitMerge } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import type { Worktree } from "../work/store";
import { LandDialog } from "./LandDialog";

interface LandButtonProps {
  worktree: Worktree;
  /** The commit that the page shows, if it is not the one of the last comparison. */
  seen?: string;
  variant?: "primary";
}

function canLand({ state, base, ahead, head, base_commit }: Worktree, seen: string): boolean {
  const hasUncomparedCommits = !!seen && seen !== (head || base_commit);
  const hasWork = hasUncomparedCommits || (ahead > 0 && state !== "landed");
  return hasWork && !!base && state !== "landing";
}

export function LandButton({ worktree, seen = worktree.head, variant }: LandButtonProps) {
  const [opened, setOpened] = useState<{ seen: string }>();
  return (
    <>
      {canLand(worktree, seen) && (
        <Button icon={GitMerge} variant={variant} onClick={() => setOpened({ seen })}>
          {worktree.state === "blocked" ? "Land again" : "Land"}
        </Button>
      )}
      {opened && (
        <LandDialog worktree={worktree} seen={opened.seen} onClose={() => setOpened(undefined)} />
      )}
    </>
  );
}
