import "./work.css";
import { Brush, GitMerge, Plus, RefreshCw, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { onlyMine, shownSessions } from "../attention/mine";
import { useFilters } from "../history/filters";
import { openLauncher } from "../launcher/Launcher";
import { ProjectFilter } from "../projects/ProjectFilter";
import { sessionById } from "../state/collections";
import { Button, IconButton } from "../ui/Button";
import { Choice } from "../ui/Choice";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { CleanUpDialog } from "./CleanUpDialog";
import { STATES, VIEWS } from "./states";
import { titleOf, useComparing, useWorktrees, type Worktree, worktrees } from "./store";
import { WorkRow } from "./WorkRow";

export function WorkPage() {
  const all = useWorktrees();
  const { busy, error, compare } = useComparing();
  const { get, set } = useFilters();
  const [cleaning, setCleaning] = useState<Worktree[]>();
  const matching = all.filter((worktree) => matches(worktree, get("q"), get("project")));
  const view = VIEWS.find(({ id }) => id === get("view"));
  // A row that is being worked on stays, even once it no longer fits the view.
  const isUnfolded = ({ id }: Worktree) => get("worktree") === String(id);
  const shown = all.filter(
    (one) => isUnfolded(one) || (matching.includes(one) && (view?.has(one) ?? true)),
  );
  const withProject = new Set(shown.map(({ project_id }) => project_id)).size > 1;

  return (
    <div class="work">
      <Page
        title="Work"
        lead="Each worktree, on its way to its base."
        actions={
          <IconButton icon={RefreshCw} label="Compare again" busy={busy} onClick={compare} />
        }
      >
        <ErrorNotice error={worktrees.error.value ?? error} />
        {all.length > 0 && (
          <div class="work-filters">
            <Choice
              label="Show"
              value={view?.id ?? ""}
              options={VIEWS.map(({ id, name, has }) => ({
                id,
                name: `${name} ${matching.filter(has).length}`,
              }))}
              onValue={(id) => set({ view: id, worktree: "" })}
            />
            <ProjectFilter label="Title, branch or conflicting file" />
          </div>
        )}
        {worktrees.data.value?.length === 0 && <NoWork />}
        {all.length > 0 && shown.length === 0 && <Empty icon={SearchX}>No worktree matches.</Empty>}
        {Object.entries(STATES).map(([state, { label, tone, icon: Icon }]) => {
          const members = shown.filter((worktree) => worktree.state === state);
          if (!members.length) return null;
          if (state === "landing") members.sort(inQueueOrder);
          return (
            <section key={state} class="work-group" aria-label={label} data-tone={tone}>
              <header>
                <h2>
                  <Icon /> {label} <span>{members.length}</span>
                </h2>
                {state === "landed" && (
                  <Button icon={Brush} onClick={() => setCleaning(members)}>
                    Clean up
                  </Button>
                )}
              </header>
              <ul>
                {members.map((worktree) => (
                  <WorkRow
                    key={worktree.id}
                    worktree={worktree}
                    withProject={withProject}
                    isUnfolded={isUnfolded(worktree)}
                    onToggle={() => set({ worktree: isUnfolded(worktree) ? "" : `${worktree.id}` })}
                  />
                ))}
              </ul>
            </section>
          );
        })}
        {cleaning && <CleanUpDialog landed={cleaning} onClose={() => setCleaning(undefined)} />}
      </Page>
    </div>
  );
}

function inQueueOrder(left: Worktree, right: Worktree): number {
  return (left.landing?.id ?? 0) - (right.landing?.id ?? 0);
}

function matches(worktree: Worktree, words: string, project: string): boolean {
  const author = sessionById(worktree.author_id);
  if (onlyMine.value && author && !shownSessions.value.includes(author)) return false;
  if (project && project !== String(worktree.project_id)) return false;
  const paths = worktree.conflicts.flatMap((conflict) => conflict.paths);
  const text = [titleOf(worktree), worktree.branch, ...paths].join(" ").toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function NoWork() {
  return (
    <Empty icon={GitMerge}>
      An agent that is launched with Worktree gets a branch of its own. It shows here with its
      conflicts and its check, until it has landed.
      <Button variant="primary" icon={Plus} onClick={() => openLauncher()}>
        Start an agent
      </Button>
    </Empty>
  );
}
