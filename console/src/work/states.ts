import { CircleDot, CircleX, GitMerge, Hourglass } from "lucide-preact";
import { isRunning } from "../session/state";
import { sessionById } from "../state/collections";
import type { Worktree } from "./store";

/** In the order of the Work page: what needs a person comes first. */
export const STATES = {
  blocked: { label: "Blocked", tone: "error", icon: CircleX },
  landing: { label: "Landing", tone: "info", icon: Hourglass },
  open: { label: "Open", tone: "", icon: CircleDot },
  landed: { label: "Landed", tone: "success", icon: GitMerge },
};

function isWorking({ session_ids }: Worktree): boolean {
  return session_ids.map(sessionById).some((session) => {
    const isInTurn = session && isRunning(session) && session.activity !== "idle";
    return session?.preparing || (isInTurn && session.mode !== "shell");
  });
}

function isStuck(worktree: Worktree): boolean {
  const { state, conflicts, problem, check } = worktree;
  const pull = worktree.pull_request?.state === "open" ? worktree.pull_request : undefined;
  const hasFailed = check?.state === "failed" || pull?.checks_state === "failed";
  const hasTrouble = conflicts.length > 0 || problem !== "" || hasFailed;
  return state === "blocked" || (state === "open" && hasTrouble);
}

/** The questions that a lead asks of the list. */
export const VIEWS = [
  { id: "", name: "All", has: () => true },
  { id: "stuck", name: "Stuck", has: isStuck },
  {
    id: "ready",
    name: "To review",
    has: (one: Worktree) =>
      one.state === "open" && one.files > 0 && !isStuck(one) && !isWorking(one),
  },
  { id: "working", name: "Working", has: isWorking },
];
