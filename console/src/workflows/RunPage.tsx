import { Link } from "wouter-preact";
import { canOperate } from "../bootstrap";
import { NotFound } from "../frame/NotFound";
import { CardGroup } from "../inbox/CardGroup";
import { cards } from "../state/collections";
import { useRead } from "../state/resource";
import { Elapsed } from "../ui/Elapsed";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { AttemptRow } from "./AttemptRow";
import { RunActions } from "./RunActions";
import { type Run, STATES, spendOf } from "./runs";
import { StepLine } from "./StepLine";

export function RunPage({ id }: { id: number }) {
  const resource = useRead("/workflow-runs/{id}", { path: { id } }, ["workflows", "inbox"]);
  const run = resource.data.value;
  const error = resource.error.value;
  if (error?.code === "NOT_FOUND") return <NotFound>There is no such run.</NotFound>;
  if (!run) return <ErrorNotice error={error} />;
  const card = cards.data.value?.find((one) => one.id === run.card_id);

  return (
    <div class="run-page">
      <Page
        title={run.title}
        lead={<Facts run={run} />}
        actions={canOperate && <RunActions run={run} onDone={resource.refresh} />}
      >
        <ErrorNotice error={error} />
        <StepLine steps={run.steps} />
        {card ? <CardGroup cards={[onThisPage(card)]} /> : <Status run={run} />}
        {run.task && run.task !== run.title && (
          <section aria-label="Task">
            <h2>Task</h2>
            <p class="run-text">{run.task}</p>
          </section>
        )}
        {run.attempts.length > 0 && (
          <section aria-label="What happened">
            <h2>What happened</h2>
            <ul class="rows">
              {run.attempts.map((attempt) => (
                <AttemptRow key={attempt.number} attempt={attempt} run={run} />
              ))}
            </ul>
          </section>
        )}
      </Page>
    </div>
  );
}

/** The page has the agent's answer already, and needs no link to itself. */
function onThisPage(card: NonNullable<typeof cards.data.value>[number]) {
  const actions = card.actions.filter(({ id, link }) => !link && id !== "cancel");
  return { ...card, actions, details: { ...card.details, plan: "" } };
}

function Facts({ run }: { run: Run }) {
  const { label, tone } = STATES[run.state];
  return (
    <span class="run-facts">
      <span class={`badge ${tone}`}>{label}</span>
      <span>
        <Link href="/workflows">{run.workflow_name}</Link> in {run.project_name}
      </span>
      <span>{spendOf(run)}</span>
      {run.rounds > 0 && (
        <span>
          round {run.rounds} of {run.max_rounds}
        </span>
      )}
      <span>
        {run.started_by}, <Elapsed since={run.created_at} />
      </span>
      {canOperate && run.branch && <Link href={`/work?worktree=${run.worktree_id}`}>Worktree</Link>}
    </span>
  );
}

function Status({ run }: { run: Run }) {
  const { tone } = STATES[run.state];
  const isPausing = run.paused_by && !run.is_taken_over && run.attempts.at(-1)?.outcome === "";
  const pausing = isPausing ? `${run.paused_by} has paused it, from the end of this step.` : "";
  const text = [run.detail, pausing].filter(Boolean).join(" ");
  if (!text) return null;
  const needsInbox = run.state === "over_budget" || run.detail.startsWith("It needs a person");
  return (
    <Notice
      tone={tone === "error" || tone === "warning" ? tone : "info"}
      actions={
        (needsInbox && <GoTo href="/inbox">Open the inbox</GoTo>) ||
        (run.is_taken_over && run.session_id && (
          <GoTo href={`/sessions/${run.session_id}`}>Open the session</GoTo>
        ))
      }
    >
      <p class="run-status">{text}</p>
    </Notice>
  );
}

function GoTo({ href, children }: { href: string; children: string }) {
  return (
    <Link class="button" href={href}>
      {children}
    </Link>
  );
}
