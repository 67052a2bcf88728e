import "./landing.css";
import { LoaderCircle } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { request } from "../api/client";
import { CheckOutput } from "../checks/CheckOutput";
import { useAction } from "../state/action";
import { useRead } from "../state/resource";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { plural } from "../ui/words";
import { PanelSection } from "../work/PanelSection";
import { type Worktree, worktrees } from "../work/store";
import { LandButton } from "./LandButton";
import { entriesAhead } from "./LandingChip";
import { SaveAsCaseLink } from "./SaveAsCaseLink";
import { goesBack, SendBackButton } from "./SendBackButton";

type Entry = NonNullable<Worktree["landing"]>;

const LIVE_MS = 1000;

/** A worktree's place in the queue, or what became of it. */
export function LandingSection({ worktree }: { worktree: Worktree }) {
  const action = useAction();
  const entry = worktree.landing;
  const isBlocked = entry?.state === "blocked";

  function cancel({ id }: Entry) {
    action.run(() =>
      request("POST", "/landings/{id}/cancel", { path: { id } }).finally(worktrees.refresh),
    );
  }

  return (
    <PanelSection
      title="Landing"
      summary={<Summary worktree={worktree} />}
      actions={
        <>
          {entry && ["queued", "checking", "blocked"].includes(entry.state) && (
            <Button variant={isBlocked ? "quiet" : undefined} onClick={() => cancel(entry)}>
              {isBlocked ? "Dismiss" : "Cancel landing"}
            </Button>
          )}
          <LandButton worktree={worktree} variant={goesBack(worktree) ? undefined : "primary"} />
          <SendBackButton worktree={worktree} variant="primary" />
          <SaveAsCaseLink worktree={worktree} />
        </>
      }
    >
      <ErrorNotice error={action.error} />
      {isBlocked && entry.paths.length > 0 && (
        <ul class="landing-paths mono" aria-label="Files that conflict">
          {entry.paths.map((path) => (
            <li key={path}>
              <bdi>{path}</bdi>
            </li>
          ))}
        </ul>
      )}
      {(isBlocked || entry?.state === "checking") && <Output entry={entry} />}
    </PanelSection>
  );
}

function Summary({ worktree }: { worktree: Worktree }) {
  const { base, landing: entry } = worktree;
  if (worktree.state === "landed") {
    if (entry?.state !== "landed") return <>Its work is in {base}.</>;
    return (
      <>
        {entry.requested_by} landed it on {base}, at <code>{entry.result.slice(0, 7)}</code>.
      </>
    );
  }
  if (!entry || entry.state === "landed") return <span class="landing-plan">{idle(worktree)}</span>;
  const commit = <code>{entry.commit.slice(0, 7)}</code>;
  if (entry.state === "blocked") {
    const hasMoved = worktree.head && worktree.head !== entry.commit;
    return (
      <>
        <strong>{commit} did not land.</strong> {entry.detail}
        {hasMoved ? " It has new commits since." : entry.sent_back_at && " Sent to the agent."}
      </>
    );
  }
  if (entry.state === "queued") {
    const ahead = entriesAhead(worktree);
    return (
      <>
        {entry.requested_by} queued {commit}.{" "}
        {entry.detail || (ahead ? `It waits for ${plural(ahead, "other")}.` : "It is next.")}
      </>
    );
  }
  return (
    <>
      <LoaderCircle class="spin" /> {entry.state === "pushing" ? "Putting" : "Checking"} {commit} on
      the newest {base}.
    </>
  );
}

function idle({ base, ahead, uncommitted }: Worktree): string {
  if (!base) return "It did not start from a branch, so it has no base to land on.";
  if (ahead) return `Its commits can join the queue for ${base}.`;
  return uncommitted ? "Only commits land, so commit its changes first." : "Nothing to land yet.";
}

function Output({ entry: { id, state } }: { entry: Entry }) {
  const whole = useRead("/landings/{id}", { path: { id } });
  useEffect(() => {
    if (state !== "checking") {
      whole.refresh();
      return;
    }
    const timer = setInterval(whole.refresh, LIVE_MS);
    return () => clearInterval(timer);
  }, [whole, state]);
  return <CheckOutput text={whole.data.value?.output ?? ""} />;
}
