import "./launcher.css";
import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { ApiError } from "../api/client";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { usableAccounts } from "../hosts/hosts";
import { AddProjectDialog } from "../projects/AddProject";
import { Equipment } from "../receipt/Equipment";
import { Layers } from "../receipt/Layers";
import { StopPreparing } from "../session/StopPreparing";
import { useAction } from "../state/action";
import { accounts, personas, pools, projects, sessions } from "../state/collections";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { isSubmitChord, MOD } from "../ui/keys";
import { ErrorNotice, Notice } from "../ui/Notice";
import { plural } from "../ui/words";
import { AgentAbout, AgentPicker, hasMouse } from "./AgentPicker";
import { withAccount } from "./account";
import { type Agent, launchableAgents } from "./agents";
import { LaunchOptions } from "./LaunchOptions";
import { launch, usePreview } from "./launch";
import { followChoices, forget, lastChoices, remember } from "./memory";
import { Outcome } from "./Outcome";
import { type Chosen, choicesOf, recall, withAgent } from "./recipe";
import { StartFields, useBranches } from "./StartFields";
import { forSeveral } from "./start";
import { TaskFields } from "./TaskFields";
import { type Task, useTasks } from "./tasks";

const NO_TASK: Task = { key: "none", text: "" };

interface Preset {
  projectId?: number;
  agent?: Agent;
}

const opened = signal<Preset | undefined>(undefined);

export function openLauncher(preset: Preset = {}): void {
  opened.value = preset;
}

function close(): void {
  opened.value = undefined;
}

export function LauncherHost() {
  useEffect(() => (canOperate ? followChoices() : undefined), []);
  const preset = opened.value;
  const known = projects.data.value;
  const isLoaded = [personas, accounts, pools, lastChoices].every(
    ({ data, error }) => data.value ?? error.value,
  );
  if (!preset || !known || !isLoaded) return null;

  const wantedId = preset.projectId ?? lastChoices.data.value?.[0]?.project_id;
  const project = known.find(({ id }) => id === wantedId) ?? known[0];
  if (!project) return <AddProjectDialog onClose={close} onAdded={() => openLauncher(preset)} />;
  return <Launcher projectId={project.id} agent={preset.agent} />;
}

function Launcher({ projectId, agent: presetAgent }: { projectId: number; agent?: Agent }) {
  const [, navigate] = useLocation();
  const form = useRef<HTMLFormElement>(null);
  const [chosen, setChosen] = useState<Chosen>({
    projectId,
    ...(presetAgent && { agent: presetAgent }),
  });
  // As they were when it opened, so that a launch in another window changes nothing in this form.
  const [memory, setMemory] = useState(lastChoices.data.value ?? []);
  const last = memory.find(({ project_id }) => project_id === chosen.projectId)?.choices;
  const known = usableAccounts();
  const { branches, canBranch } = useBranches(chosen.projectId);
  const recalled = recall(chosen, { agents: launchableAgents(), accounts: known, last, canBranch });
  const { agent, start } = recalled.recipe;
  const tasks = useTasks();
  const written = agent.shell ? [] : tasks.all.filter(({ text }) => text.trim());
  const isSeveral = written.length > 1;
  const { recipe, account } = withAccount({
    ...recalled.recipe,
    start: isSeveral ? forSeveral(start) : start,
  });
  const { preview, error: previewError } = usePreview(recipe);

  const action = useAction();
  const [failures, setFailures] = useState(new Map<string, ApiError>());
  const [launchedCount, setLaunchedCount] = useState(0);
  const [createdIds, setCreatedIds] = useState<number[]>([]);
  const preparing =
    recipe.worktree &&
    sessions.data.value?.find(({ id, preparing }) => preparing && createdIds.includes(id));
  const waitingFor = preparing ? preparing.waiting_for : null;
  const startsInTask = presetAgent !== undefined && !presetAgent.shell && hasMouse();

  async function launchOne(task: Task, isAlone: boolean): Promise<Session | undefined> {
    function onCreated(sessionId: number) {
      setCreatedIds((ids) => [...ids, sessionId]);
      tasks.change(task.key, { sessionId });
    }
    try {
      const session = await launch(recipe, task, isAlone ? preview : undefined, onCreated);
      tasks.remove(task.key);
      setLaunchedCount((count) => count + 1);
      return session;
    } catch (error) {
      if (isAlone || !(error instanceof ApiError)) throw error;
      setFailures((before) => new Map(before).set(task.key, error));
    }
  }

  async function launchAll() {
    const asking = opened.value;
    const batch = written.length ? written : [NO_TASK];
    setFailures(new Map());
    const results = await Promise.all(batch.map((task) => launchOne(task, batch.length === 1)));
    const [first, ...others] = results.filter((session) => session !== undefined);
    if (!first) return;
    await Promise.all([
      sessions.refresh(),
      remember(recipe.projectId, choicesOf(recipe, first.budget_usd ?? null)),
    ]);
    if (results.includes(undefined) || opened.value !== asking) return;
    if (!agent.shell) tasks.draft.discard();
    close();
    navigate(others.length ? "/" : `/sessions/${first.id}`);
  }

  function submit(event: Event) {
    event.preventDefault();
    if (form.current?.reportValidity()) action.run(launchAll);
  }

  async function backToDefaults() {
    await forget(recipe.projectId);
    setMemory(memory.filter(({ project_id }) => project_id !== recipe.projectId));
    setChosen({ projectId: recipe.projectId });
  }

  return (
    <Dialog title="New session" variant="wide" onClose={close}>
      <form
        ref={form}
        onSubmit={submit}
        onKeyDown={(event) => isSubmitChord(event) && submit(event)}
      >
        <div class="launcher">
          <AgentPicker
            chosen={agent}
            onChoose={(picked) => setChosen(withAgent(chosen, picked))}
            onDone={() => setTimeout(() => form.current?.querySelector("textarea")?.focus())}
            takesFocus={!startsInTask}
          />
          <div class="dialog-body">
            <AgentAbout agent={agent} />
            {launchedCount > 0 && failures.size > 0 && (
              <Notice tone="info">
                Launched {plural(launchedCount, "session")}. What did not start is still here.
              </Notice>
            )}
            {!agent.shell && (
              <TaskFields
                {...{ tasks, failures }}
                isLaunching={action.busy}
                takesFocus={startsInTask}
              />
            )}
            <LaunchOptions
              recipe={recipe}
              account={account}
              onChange={(change) => setChosen({ ...chosen, ...change })}
            >
              <StartFields
                projectId={recipe.projectId}
                start={recipe.start}
                known={branches}
                isSeveral={isSeveral}
                failure={action.error}
                onChange={(changed) => setChosen({ ...chosen, start: changed })}
              />
            </LaunchOptions>
            {last && (
              <p class="launcher-memory">
                Filled in from your last launch in this project.{" "}
                <button type="button" onClick={() => action.run(backToDefaults)}>
                  Use the defaults
                </button>
              </p>
            )}
            {preview?.receipt && <Layers choices={preview.receipt.config} />}
            {preview?.receipt && <Equipment receipt={preview.receipt} />}
          </div>
          <Outcome
            {...{ recipe, account, preview }}
            changes={recalled.changes}
            taskCount={written.length}
          />
        </div>
        <footer>
          <ErrorNotice error={action.error ?? previewError} />
          {waitingFor && <Notice tone="info">{waitingFor}</Notice>}
          <span class="launcher-hint wide-only">
            <kbd>{MOD}</kbd> <kbd>Enter</kbd>
          </span>
          {preparing && <StopPreparing key={preparing.id} session={preparing} />}
          <Button type="submit" variant="primary" busy={action.busy}>
            {preparing
              ? "Setting up the worktree…"
              : `Launch ${written.length > 1 ? `${written.length} × ` : ""}${agent.name}`}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
