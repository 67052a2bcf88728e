import { GitMerge, GitPullRequestArrow, GitPullRequestClosed } from "lucide-preact";
import { plural } from "../ui/words";
import type { Worktree } from "../work/store";
import type { PullRequest } from "./types";

const ICONS = { open: GitPullRequestArrow, merged: GitMerge, closed: GitPullRequestClosed };

/** What most needs saying about a pull request. */
export function standingOf(pull: PullRequest): { words: string; tone: string } {
  if (pull.state === "merged") return { words: "Merged", tone: "success" };
  if (pull.state === "closed") return { words: "Closed", tone: "" };
  if (pull.checks_state === "failed") return { words: "CI failed", tone: "error" };
  if (pull.review_state === "changes_requested") {
    return { words: "Changes requested", tone: "warning" };
  }
  if (pull.is_draft) return { words: "Draft", tone: "" };
  if (pull.checks_state === "running") return { words: "CI running", tone: "info" };
  if (pull.review_state === "approved") return { words: "Approved", tone: "success" };
  return { words: "Open", tone: "info" };
}

export function PullRequestChip({ worktree }: { worktree: Worktree }) {
  const pull = worktree.pull_request;
  if (!pull) return null;
  const { words, tone } = standingOf(pull);
  const Icon = ICONS[pull.state];
  const hasNews = pull.state === "open" && pull.unsent > 0 && pull.checks_state !== "failed";
  return (
    <span class={`badge ${tone}`} title={pull.title}>
      <Icon /> #{pull.number} {words}
      {hasNews && ` · ${plural(pull.unsent, "comment")}`}
    </span>
  );
}
