import "./checks.css";
import { CircleCheck, CircleX, LoaderCircle, Play, Send, Square } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Link } from "wouter-preact";
import { read, request } from "../api/client";
import type { Schemas } from "../api/types";
import { useAction } from "../state/action";
import { useRead } from "../state/resource";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { PanelSection } from "../work/PanelSection";
import type { Worktree } from "../work/store";
import { CheckOutput } from "./CheckOutput";
import { EditedScripts } from "./EditedScripts";

type Check = Schemas["CheckDetails"];

const ROUTE = "/worktrees/{worktree_id}/check";
const POLL_MS = 700;

/** A worktree's latest check, whose output is followed while it runs. */
function useCheck(worktree: Worktree) {
  const path = { worktree_id: worktree.id };
  const check = useRead(ROUTE, { path, query: { compare: false } }, ["review", "projects"]);
  const isRunning = check.data.value?.phase === "running";

  // This reads the files, so that an edit of the check's own script is flagged before any run.
  useEffect(() => {
    read(ROUTE, { path }).then(check.refresh, check.refresh);
  }, [check, worktree.compared_at, check.data.value?.command]);

  useEffect(() => {
    if (!isRunning) return;
    const timer = setInterval(() => document.hidden || check.refresh(), POLL_MS);
    return () => clearInterval(timer);
  }, [check, isRunning]);
  return check;
}

export function CheckSection({ worktree }: { worktree: Worktree }) {
  const resource = useCheck(worktree);
  const action = useAction(resource.refresh);
  const check = resource.data.value;
  if (!check) {
    return <PanelSection title="Check" summary={resource.error.value?.message ?? "…"} />;
  }
  const isActive = check.phase === "waiting" || check.phase === "running";
  if (!check.command.trim() && !isActive) {
    const summary = (
      <span class="check-verdict quiet">
        This project has no check command. Add one under <Link href="/projects">Projects</Link>.
      </span>
    );
    return <PanelSection title="Check" summary={summary} />;
  }

  const options = { path: { worktree_id: worktree.id } };
  const act = (send: () => Promise<unknown>) => () =>
    action.run(() => send().then(resource.refresh));
  const hasFailed = check.phase === "failed" && !check.is_out_of_date;
  const actions = isActive ? (
    <Button key="stop" icon={Square} onClick={act(() => request("DELETE", ROUTE, options))}>
      Stop check
    </Button>
  ) : (
    <>
      {hasFailed && !check.is_sent && worktree.author_id && (
        <Button icon={Send} onClick={act(() => request("POST", `${ROUTE}/send`, options))}>
          Send to agent
        </Button>
      )}
      <Button icon={Play} busy={action.busy} onClick={act(() => request("POST", ROUTE, options))}>
        {check.ended_at ? "Run again" : "Run check"}
      </Button>
    </>
  );

  return (
    <PanelSection title="Check" summary={<Verdict check={check} />} actions={actions}>
      <ErrorNotice error={action.error} />
      <EditedScripts paths={check.edited_scripts} />
      {isActive || hasFailed || check.phase === "refused" ? (
        <CheckOutput text={check.output} />
      ) : (
        check.output.trim() && (
          <details class="check-earlier">
            <summary>{check.is_out_of_date ? "Output of the last run" : "Output"}</summary>
            <CheckOutput text={check.output} />
          </details>
        )
      )}
    </PanelSection>
  );
}

function Verdict({ check }: { check: Check }) {
  const { tone, icon, words } = verdictOf(check);
  return (
    <>
      <div class={`check-verdict ${tone}`} role="status">
        {icon} {words}
      </div>
      <div class="check-facts truncate mono" title={check.command}>
        {check.command}
      </div>
      <div class="check-facts">{factsOf(check).join(" · ")}</div>
    </>
  );
}

function verdictOf({ phase, summary, is_out_of_date, tree }: Check) {
  if (is_out_of_date) {
    const words = tree ? "Out of date: the files or the command have changed since." : summary;
    return { tone: "quiet", words };
  }
  if (phase === "none") return { tone: "quiet", words: summary || "Not run yet." };
  if (phase === "waiting") return { tone: "quiet", words: "Waiting for its turn…" };
  if (phase === "running")
    return { tone: "", icon: <LoaderCircle class="spin" />, words: "Running…" };
  if (phase === "passed") return { tone: "passed", icon: <CircleCheck />, words: summary };
  return { tone: "failed", icon: <CircleX />, words: summary };
}

function factsOf(check: Check): string[] {
  const { started_at, ended_at, rounds, max_rounds } = check;
  if (!started_at || check.is_out_of_date || check.phase === "refused") return [];
  const facts = [
    ended_at && `Took ${Math.ceil((Date.parse(ended_at) - Date.parse(started_at)) / 1000)} s`,
    check.is_confined && "In a sandbox",
    check.is_sent && "Sent to the agent",
    rounds > 0 && `${rounds} of ${Math.max(rounds, max_rounds)} automatic rounds used`,
  ];
  return facts.filter((fact): fact is string => Boolean(fact));
}
