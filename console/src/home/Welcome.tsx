import "./home.css";
import { Check } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Link, useLocation } from "wouter-preact";
import { AccountAdvice } from "../accounts/AccountAdvice";
import { usableAccounts } from "../hosts/hosts";
import { AgentSummary } from "../launcher/AgentPicker";
import { launchableAgents } from "../launcher/agents";
import { openLauncher } from "../launcher/Launcher";
import { AddProject } from "../projects/AddProject";
import { cliStatus, personas, projects } from "../state/collections";
import { Button } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { usePaced } from "../usage/paced";
import { ALL_DAYS } from "../usage/series";

/** The way from an empty Commander to a first conversation. */
export function Welcome() {
  const names = (projects.data.value ?? []).map((project) => project.name);
  const hasProject = names.length > 0;
  return (
    <Page title="Start your first agent" lead="Three steps, and Claude Code is working for you.">
      <Readiness />
      <ol class="steps">
        <Step
          title="Add a project"
          about={hasProject ? names.join(", ") : "A folder on this server for agents to work in."}
          state={hasProject ? "done" : "current"}
        >
          <AddProject />
        </Step>
        <Step
          title="Pick a persona"
          about="Each is a role with its own prompt and model."
          state={hasProject ? "current" : "later"}
        >
          <AgentGrid />
        </Step>
        <Step
          title="Talk to it"
          about="It runs in a terminal here, and keeps going when you close the browser."
          state="later"
        />
      </ol>
      <EarlierWork />
    </Page>
  );
}

function EarlierWork() {
  if (
    !usePaced("/claude-sessions", { query: { limit: 1 } }, ["history"]).data.value?.results.length
  )
    return null;
  return (
    <Notice tone="info">
      Your earlier Claude Code conversations are here already.{" "}
      <Link href="/history">Read them</Link>, <Link href="/search">search them</Link> or{" "}
      <Link href={`/usage?days=${ALL_DAYS}`}>see what they used</Link>.
    </Notice>
  );
}

interface StepProps {
  title: string;
  about: string;
  state: "done" | "current" | "later";
  children?: ComponentChildren;
}

function Step({ title, about, state, children }: StepProps) {
  return (
    <li class={state} aria-current={state === "current" ? "step" : undefined}>
      <span class="step-mark">{state === "done" && <Check role="img" aria-label="Done" />}</span>
      <h2>{title}</h2>
      <p>{about}</p>
      {state === "current" && <div class="step-body">{children}</div>}
    </li>
  );
}

function AgentGrid() {
  if (!personas.data.value) return <ErrorNotice error={personas.error.value} />;
  return (
    <div class="agent-grid">
      {launchableAgents().map((agent) => (
        <button
          type="button"
          class="agent"
          key={agent.key}
          title={agent.persona?.description}
          onClick={() => openLauncher({ agent })}
        >
          <AgentSummary agent={agent} />
        </button>
      ))}
    </div>
  );
}

/** What would get in the way of a launch, said before anyone tries. */
export function Readiness() {
  const [, navigate] = useLocation();
  const problem = cliStatus.data.value?.problem;
  const account = usableAccounts()
    .filter(({ host_id }) => !host_id)
    .toSorted((left, right) => Number(right.is_own_default) - Number(left.is_own_default))[0];
  const known = projects.data.value ?? [];
  if (known.length && known.every(({ host_id }) => host_id)) return null; // nothing runs on the server
  if (problem) {
    return (
      <Notice tone="error" actions={<Button onClick={cliStatus.refresh}>Check again</Button>}>
        {problem}
      </Notice>
    );
  }
  if (!account) return null;
  return (
    <AccountAdvice account={account} onLogIn={() => navigate(`/accounts?login=${account.id}`)} />
  );
}
