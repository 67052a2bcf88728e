import { useDraft } from "../state/drafts";
import { DraftNotice } from "../ui/DraftNotice";
import { isSubmitChord, MOD } from "../ui/keys";
import "./launcher.css";
import { signal } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { AccountAdvice } from "../accounts/AccountAdvice";
import type { Project } from "../api/types";
import { AddProjectDialog } from "../projects/AddProject";
import { Equipment } from "../receipt/Equipment";
import { Layers } from "../receipt/Layers";
import { StopPreparing } from "../session/StopPreparing";
import { useAction } from "../state/action";
import { accounts, personas, projects, sessions } from "../state/collections";
import { Button } from "../ui/Button";
import { CopyBlock } from "../ui/CopyBlock";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { ErrorNotice, Notice, Warnings } from "../ui/Notice";
import { AgentPicker, hasMouse } from "./AgentPicker";
import { type Agent, launchableAgents, PLAIN } from "./agents";
import { LaunchOptions } from "./LaunchOptions";
import { DANGEROUS, launch, type Recipe, usePreview } from "./launch";

const LAST_PROJECT_KEY = "commander.last-project";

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
  const preset = opened.value;
  const known = projects.data.value;
  if (!preset || !known || !personas.data.value) return null;

  const wantedId = preset.projectId ?? Number(localStorage.getItem(LAST_PROJECT_KEY));
  const project = known.find(({ id }) => id === wantedId) ?? known[0];
  if (!project) return <AddProjectDialog onClose={close} onAdded={() => openLauncher(preset)} />;
  return <Launcher project={project} agent={preset.agent} />;
}

const defaultBudget = ({ persona }: Agent) => String(persona?.default_budget_usd ?? "");

function initialRecipe(project: Project, agent = launchableAgents()[0] ?? PLAIN): Recipe {
  const permissions = agent.persona?.default_dangerous ? DANGEROUS : "";
  return {
    agent,
    projectId: project.id,
    model: "",
    permissions,
    sandbox: Boolean(agent.persona?.default_sandbox),
    polling: Boolean(agent.persona?.default_polling),
    budget: defaultBudget(agent),
  };
}

function withAgent(recipe: Recipe, agent: Agent): Recipe {
  // One persona's dangerous default must not carry over to the next.
  const kept = recipe.permissions === DANGEROUS ? "" : recipe.permissions;
  const permissions = agent.persona?.default_dangerous ? DANGEROUS : kept;
  return {
    ...recipe,
    agent,
    permissions,
    sandbox: agent.persona?.default_sandbox ?? recipe.sandbox,
    polling:
      agent.persona?.default_polling ?? (recipe.polling && !recipe.agent.persona?.default_polling),
    // A cap that was typed stays.
    budget: recipe.budget === defaultBudget(recipe.agent) ? defaultBudget(agent) : recipe.budget,
  };
}

function Launcher(props: { project: Project; agent?: Agent }) {
  const [, navigate] = useLocation();
  const [recipe, setRecipe] = useState(() => initialRecipe(props.project, props.agent));
  const draft = useDraft("launch", "");
  const { value: task, set: setTask } = draft;
  const taskBox = useRef<HTMLTextAreaElement>(null);
  const { preview, error: previewError } = usePreview(recipe);
  const action = useAction();
  const [createdId, setCreatedId] = useState<number>();
  const preparing = sessions.data.value?.find(({ id, preparing }) => preparing && id === createdId);
  const { agent } = recipe;
  const isChosen = props.agent !== undefined && !props.agent.shell && hasMouse();
  const account = accounts.data.value?.find(({ id, is_default }) =>
    recipe.accountId ? id === recipe.accountId : is_default,
  );

  function submit(event: Event) {
    event.preventDefault();
    action.run(async () => {
      const session = await launch(recipe, task, preview, setCreatedId);
      localStorage.setItem(LAST_PROJECT_KEY, String(recipe.projectId));
      if (!agent.shell) draft.discard();
      close();
      navigate(`/sessions/${session.id}`);
    });
  }

  function submitOnShortcut(event: KeyboardEvent) {
    if (isSubmitChord(event)) submit(event);
  }

  return (
    <Dialog title="New session" variant="wide" onClose={close}>
      <form onSubmit={submit} onKeyDown={submitOnShortcut}>
        <div class="launcher">
          <AgentPicker
            chosen={agent}
            onChoose={(chosen) => setRecipe(withAgent(recipe, chosen))}
            onDone={() => setTimeout(() => taskBox.current?.focus())}
            takesFocus={!isChosen}
          />
          <div class="dialog-body">
            <div class="launcher-about">
              <h3>{agent.name}</h3>
              <p>{agent.persona?.description || agent.role}</p>
            </div>
            {!agent.shell && <DraftNotice draft={draft} />}
            {!agent.shell && (
              <Field label="Task">
                {(control) => (
                  <textarea
                    ref={taskBox}
                    data-initial-focus={isChosen || undefined}
                    rows={3}
                    value={task}
                    placeholder="What should it do first? You can also tell it later."
                    onInput={(event) => setTask(event.currentTarget.value)}
                    {...control}
                  />
                )}
              </Field>
            )}
            <LaunchOptions recipe={recipe} account={account} onChange={setRecipe} />

            {preview?.receipt && <Layers choices={preview.receipt.config} />}
            {preview?.receipt && <Equipment receipt={preview.receipt} />}
          </div>
          <div class="launcher-outcome">
            <div class="launcher-warnings">
              {account && !agent.shell && <AccountAdvice account={account} />}
              {!agent.shell && recipe.permissions === DANGEROUS && (
                <Notice tone="warning">
                  The agent will edit files and run commands without asking.
                </Notice>
              )}
              {preview && <Warnings warnings={preview.warnings} />}
            </div>

            {preview && <CopyBlock what="Command preview" text={preview.command} scrolls />}
          </div>
        </div>
        <footer>
          <ErrorNotice error={action.error ?? previewError} />
          <span class="launcher-hint wide-only">
            <kbd>{MOD}</kbd> <kbd>Enter</kbd>
          </span>
          {preparing && recipe.worktree && <StopPreparing session={preparing} />}
          <Button type="submit" variant="primary" busy={action.busy}>
            {preparing && recipe.worktree ? "Setting up the worktree…" : `Launch ${agent.name}`}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
