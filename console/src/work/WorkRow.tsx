import { ChevronRight, FileDiff } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { Link } from "wouter-preact";
import { LandButton } from "../landing/LandButton";
import { SaveAsCaseLink } from "../landing/SaveAsCaseLink";
import { goesBack, SendBackButton } from "../landing/SendBackButton";
import { Activity } from "../session/Activity";
import { projects, sessionById } from "../state/collections";
import { Avatar } from "../ui/Avatar";
import { IconButton, IconLink } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { diffLink, Figures } from "./Changes";
import { Chips } from "./Chips";
import { ConflictLine, RebaseButton } from "./Conflicts";
import { baseOf, titleOf, type Worktree } from "./store";
import { WorktreePanel } from "./WorktreePanel";

interface RowProps {
  worktree: Worktree;
  withProject: boolean;
  isUnfolded: boolean;
  onToggle(): void;
}

export function WorkRow({ worktree, withProject, isUnfolded, onToggle }: RowProps) {
  const row = useRef<HTMLLIElement>(null);
  const author = sessionById(worktree.author_id);
  const project = projects.data.value?.find(({ id }) => id === worktree.project_id);
  const [title, diff] = [titleOf(worktree), diffLink(worktree)];
  const route = `${worktree.branch} → ${baseOf(worktree)}`;
  // A branch that Commander named only repeats the title.
  const isPlain = worktree.branch.startsWith("commander/") && !isUnfolded;
  const place = [withProject && project?.name, isPlain ? `base: ${baseOf(worktree)}` : route];
  useEffect(() => {
    if (isUnfolded) row.current?.scrollIntoView({ block: "nearest" });
  }, [isUnfolded]);

  function toggleOnBlank({ target }: MouseEvent) {
    const isControl = (target as Element).closest("a, button, dialog");
    if (!isControl && !getSelection()?.toString()) onToggle();
  }

  return (
    <li class="work-row" ref={row} aria-label={title} data-unfolded={isUnfolded || undefined}>
      {/* biome-ignore lint/a11y: the button inside does the same for the keyboard */}
      <div class="work-summary" onClick={toggleOnBlank}>
        <IconButton
          icon={ChevronRight}
          label="Details"
          aria-expanded={isUnfolded}
          onClick={onToggle}
        />
        <Avatar persona={author?.persona} />
        <div class="work-name">
          <h3 class="truncate" title={title}>
            {worktree.author_id ? (
              <Link href={`/sessions/${worktree.author_id}`}>{title}</Link>
            ) : (
              title
            )}
          </h3>
          <div class="work-about">
            <Agent worktree={worktree} />
            {worktree.conflicts.length > 0 ? (
              <ConflictLine worktree={worktree} />
            ) : (
              <span class="truncate" title={route}>
                {place.filter(Boolean).join(" · ")}
              </span>
            )}
          </div>
        </div>
        <div class="work-facts">
          <Figures worktree={worktree} />
          <Chips worktree={worktree} />
        </div>
        <div class="actions">
          {!isUnfolded && <NextStep worktree={worktree} />}
          {diff && <IconLink href={diff} icon={FileDiff} label="Review the diff" />}
        </div>
      </div>
      {isUnfolded && <WorktreePanel worktree={worktree} />}
    </li>
  );
}

function Agent({ worktree }: { worktree: Worktree }) {
  const author = sessionById(worktree.author_id);
  if (worktree.landed_at) {
    return (
      <span>
        Landed <Elapsed since={worktree.landed_at} />
      </span>
    );
  }
  if (author) return <Activity session={author} />;
  return <span>{worktree.author_id ? "Stopped" : "No agent"}</span>;
}

/** The one thing that moves this work on. */
function NextStep({ worktree }: { worktree: Worktree }) {
  if (worktree.state === "landed") return <SaveAsCaseLink worktree={worktree} />;
  const hasBaseConflict = worktree.conflicts.some(({ worktree_id }) => worktree_id === null);
  if (worktree.state === "open" && hasBaseConflict) return <RebaseButton worktree={worktree} />;
  if (goesBack(worktree)) return <SendBackButton worktree={worktree} />;
  if (worktree.check?.state === "failed") return null;
  return <LandButton worktree={worktree} />;
}
