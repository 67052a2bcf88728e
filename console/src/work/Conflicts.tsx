import "./conflicts.css";
import { Check, GitBranch, GitCompareArrows, TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { isRunning } from "../session/state";
import { useAction } from "../state/action";
import { sessionById } from "../state/collections";
import { Button } from "../ui/Button";
import { toastError } from "../ui/Toasts";
import { plural } from "../ui/words";
import { PanelSection } from "./PanelSection";
import { baseOf, titleOf, useWorktreeOf, type Worktree, worktreeById } from "./store";

type Conflict = Worktree["conflicts"][number];

const SHOWN_PATHS = 8;

function rivalName(worktree: Worktree, { worktree_id }: Conflict): string {
  if (worktree_id === null) return baseOf(worktree);
  const rival = worktreeById(worktree_id);
  return rival ? `“${titleOf(rival)}”` : "another worktree";
}

function firstAndRest(names: string[]): string {
  return names.length > 1 ? `${names[0]} and ${names.length - 1} more` : (names[0] ?? "");
}

/** The conflicts in one line. The files come first, since a narrow place cuts off the end. */
export function ConflictLine({ worktree }: { worktree: Worktree }) {
  const { conflicts } = worktree;
  const paths = [...new Set(conflicts.flatMap((conflict) => conflict.paths))];
  const names = paths.map((path) => path.split("/").at(-1) ?? path);
  const whole = conflicts.map((one) => `With ${rivalName(worktree, one)}: ${one.paths.join(", ")}`);
  return (
    <span class="conflict-line" title={whole.join("\n")}>
      <TriangleAlert />
      <span class="truncate">
        Conflict in <b>{firstAndRest(names)}</b> with{" "}
        {firstAndRest(conflicts.map((one) => rivalName(worktree, one)))}
      </span>
    </span>
  );
}

/** For a tile of the wall. */
export function TileConflict({ session }: { session: Session }) {
  const worktree = useWorktreeOf(session);
  if (!worktree?.conflicts.length) return null;
  return (
    <Link class="tile-conflict" href={`/sessions/${session.id}?tab=work`}>
      <ConflictLine worktree={worktree} />
    </Link>
  );
}

export function RebaseButton({ worktree }: { worktree: Worktree }) {
  const action = useAction(toastError);
  const author = sessionById(worktree.author_id);
  // It can be asked for again once the agent has had a turn, or the conflicts are others.
  const situation = JSON.stringify([worktree.conflicts, author?.last_turn?.id]);
  const [askedIn, setAskedIn] = useState<string>();
  if (!worktree.author_id) return null;

  async function ask() {
    await request("POST", "/worktrees/{worktree_id}/rebase", {
      path: { worktree_id: worktree.id },
    });
    const { conflicts } = worktreeById(worktree.id) ?? worktree;
    setAskedIn(JSON.stringify([conflicts, author?.last_turn?.id]));
  }

  if (askedIn === situation) {
    return (
      <span class="work-asked" role="status">
        <Check /> {author && isRunning(author) ? "Asked" : "Queued until it resumes"}
      </span>
    );
  }
  return (
    <Button icon={GitCompareArrows} busy={action.busy} onClick={() => action.run(ask)}>
      {worktree.behind ? "Ask to rebase" : "Ask to resolve"}
    </Button>
  );
}

export function ConflictsSection({ worktree }: { worktree: Worktree }) {
  const { conflicts, behind } = worktree;
  if (worktree.state === "landed" || worktree.problem || !worktree.compared_at) return null;
  const files = new Set(conflicts.flatMap(({ paths }) => paths)).size;
  return (
    <PanelSection
      title="Conflicts"
      summary={
        files ? (
          <span class="conflict-line">
            <TriangleAlert /> {plural(files, "file")} would not merge
          </span>
        ) : (
          `None with ${baseOf(worktree)} or another worktree`
        )
      }
      actions={(files > 0 || behind > 0) && <RebaseButton worktree={worktree} />}
    >
      {conflicts.map((conflict) => (
        <Rival key={conflict.worktree_id} worktree={worktree} conflict={conflict} />
      ))}
    </PanelSection>
  );
}

function Rival({ worktree, conflict }: { worktree: Worktree; conflict: Conflict }) {
  const [showsAll, setShowsAll] = useState(false);
  const rival = worktreeById(conflict.worktree_id);
  const shown = showsAll ? conflict.paths : conflict.paths.slice(0, SHOWN_PATHS);
  return (
    <div class="conflict-rival">
      <p>
        <GitBranch />
        {rival ? (
          <Link class="truncate" href={`/work?worktree=${rival.id}`}>
            {titleOf(rival)}
          </Link>
        ) : (
          <strong class="truncate">{rivalName(worktree, conflict)}</strong>
        )}
        <span class="work-aside">{conflict.worktree_id ? "not landed yet" : "the base"}</span>
      </p>
      <ul class="mono">
        {shown.map((path) => (
          <li key={path}>{path}</li>
        ))}
      </ul>
      {shown.length < conflict.paths.length && (
        <button type="button" class="work-link" onClick={() => setShowsAll(true)}>
          Show {conflict.paths.length - shown.length} more
        </button>
      )}
    </div>
  );
}
