import { ArrowDown, ArrowUp, FileDiff } from "lucide-preact";
import { Link } from "wouter-preact";
import { Counts } from "../review/DiffRows";
import { plural } from "../ui/words";
import { PanelSection } from "./PanelSection";
import { baseOf, type Worktree } from "./store";

export function diffLink({ author_id, session_ids }: Worktree): string | undefined {
  const id = author_id ?? session_ids[0];
  return id ? `/sessions/${id}?tab=diff` : undefined;
}

function distance(worktree: Worktree): string {
  const { ahead, behind } = worktree;
  if (!ahead && !behind) return `Level with ${baseOf(worktree)}`;
  if (!ahead) return `${plural(behind, "commit")} behind ${baseOf(worktree)}`;
  return `${plural(ahead, "commit")} ahead of ${baseOf(worktree)}${behind ? `, and ${behind} behind` : ""}`;
}

function Size({ worktree }: { worktree: Worktree }) {
  if (!worktree.compared_at || worktree.problem) return <>Not compared</>;
  if (!worktree.files) return <>{worktree.state === "landed" ? "Landed" : "No changes"}</>;
  return (
    <>
      {plural(worktree.files, "file")} <Counts {...worktree} />
    </>
  );
}

/** How large the work is, and how far from its base, for a row. */
export function Figures({ worktree }: { worktree: Worktree }) {
  const { ahead, behind, uncommitted } = worktree;
  const isLanded = worktree.state === "landed";
  return (
    <div class="work-figures">
      <span>{(worktree.files > 0 || !isLanded) && <Size worktree={worktree} />}</span>
      <span title={distance(worktree)}>
        {ahead > 0 && !isLanded && (
          <span>
            <ArrowUp role="img" aria-label="Commits ahead" />
            {ahead}
          </span>
        )}
        {behind > 0 && !isLanded && (
          <span>
            <ArrowDown role="img" aria-label="Commits behind" />
            {behind}
          </span>
        )}
        {uncommitted > 0 && (
          <span>
            {!isLanded && ahead + behind > 0 && "· "}
            {uncommitted} uncommitted
          </span>
        )}
      </span>
    </div>
  );
}

export function ChangesSection({ worktree }: { worktree: Worktree }) {
  const link = diffLink(worktree);
  const facts = [
    worktree.state === "landed" ? `Its commits are in ${baseOf(worktree)}` : distance(worktree),
    worktree.uncommitted > 0 && `${plural(worktree.uncommitted, "file")} not committed`,
  ];
  return (
    <PanelSection
      title="Changes"
      summary={
        <>
          <Size worktree={worktree} />
          {worktree.compared_at && !worktree.problem && (
            <p class="work-aside">{facts.filter(Boolean).join(" · ")}</p>
          )}
        </>
      }
      actions={
        link && (
          <Link class="button" href={link}>
            <FileDiff /> Review
          </Link>
        )
      }
    />
  );
}
