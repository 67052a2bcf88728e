import { ArrowRight, Brush, GitBranch, RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Session } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { CleanUpDialog } from "./CleanUpDialog";
import { STATES } from "./states";
import { baseOf, useComparing, useWorktreeOf, type Worktree } from "./store";
import { WorktreePanel } from "./WorktreePanel";

export function WorkTab({ session }: { session: Session }) {
  const worktree = useWorktreeOf(session);
  return worktree ? <Opened key={worktree.id} worktree={worktree} /> : null;
}

function Opened({ worktree }: { worktree: Worktree }) {
  const { busy, error, compare } = useComparing(worktree.id);
  const [isCleaning, setCleaning] = useState(false);
  const state = STATES[worktree.state];
  return (
    <div class="work-tab">
      <header>
        <span class={`badge ${state.tone}`}>
          <state.icon /> {state.label}
        </span>
        <h2 class="mono" title={worktree.path}>
          <span class="truncate">{worktree.branch}</span>
          <ArrowRight role="img" aria-label="lands on" />
          {baseOf(worktree)}
        </h2>
        <div class="actions">
          {worktree.state === "landed" && (
            <Button icon={Brush} onClick={() => setCleaning(true)}>
              Clean up
            </Button>
          )}
          <IconButton icon={RefreshCw} label="Compare again" busy={busy} onClick={compare} />
        </div>
      </header>
      <ErrorNotice error={error} />
      <WorktreePanel worktree={worktree} />
      {isCleaning && <CleanUpDialog landed={[worktree]} onClose={() => setCleaning(false)} />}
    </div>
  );
}

/** One of the facts in a session's header. */
export function WorktreeFact({ session }: { session: Session }) {
  const worktree = useWorktreeOf(session);
  if (!worktree) return null;
  const { label, tone } = STATES[worktree.state];
  const hasConflict = worktree.state === "open" && worktree.conflicts.length > 0;
  return (
    <li title={`In the worktree ${worktree.path}, on ${worktree.branch}`}>
      <GitBranch role="img" aria-label="In a worktree" />
      {(hasConflict || worktree.state !== "open") && (
        <Link
          class={`badge ${hasConflict ? "warning" : tone}`}
          href={`/sessions/${session.id}?tab=work`}
        >
          {hasConflict ? "Conflict" : label}
        </Link>
      )}
    </li>
  );
}
