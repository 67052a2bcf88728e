import { useMemo, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { newKey, request } from "../api/client";
import { PullRequestField } from "../launcher/PullRequestField";
import { StartFields, useBranches } from "../launcher/StartFields";
import { type Start, startFields, USUAL_START } from "../launcher/start";
import { pools, projects } from "../state/collections";
import { useDraft } from "../state/drafts";
import { CheckField, SelectField, TextAreaField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { stepsOf, type Workflow } from "./runs";
import { StepLine } from "./StepLine";

const NO_POOL = { id: "", name: "The project's machine" };

export function StartDialog({ workflow, onClose }: { workflow: Workflow; onClose(): void }) {
  const [, navigate] = useLocation();
  const usualStart: Start = { ...USUAL_START, kind: workflow.needs_pull_request ? "pull" : "new" };
  const draft = useDraft(`workflow.${workflow.id}`, "");
  const [chosenId, setChosenId] = useState<number>();
  const [start, setStart] = useState(usualStart);
  const [budget, setBudget] = useState(String(workflow.budget_usd));
  const [poolId, setPoolId] = useState<number>();
  const [sandbox, setSandbox] = useState(workflow.sandbox);
  const known = projects.data.value?.filter(({ is_git }) => is_git) ?? [];
  const project = known.find(({ id }) => id === chosenId) ?? known[0];
  const projectId = project?.id ?? 0;
  const { branches } = useBranches(projectId);
  const body = {
    project_id: projectId,
    task: draft.value,
    budget_usd: Number(budget),
    pool_id: poolId,
    sandbox: sandbox === workflow.sandbox ? undefined : sandbox,
    ...startFields(start),
  };
  // The same request, sent again after a lost answer, starts one run.
  const key = useMemo(newKey, [JSON.stringify(body)]);

  async function submit() {
    const options = { path: { id: workflow.id }, header: { "Idempotency-Key": key }, body };
    navigate(`/workflows/${(await request("POST", "/workflows/{id}/runs", options)).id}`);
  }

  return (
    <FormDialog
      title={workflow.name}
      draft={draft}
      submitLabel="Start"
      disabled={!project}
      onSubmit={submit}
      onClose={onClose}
    >
      <StepLine steps={stepsOf(workflow)} />
      {!project && (
        <Notice tone="warning">
          Add a project that is a git repository, on the Projects page.
        </Notice>
      )}
      <TextAreaField
        label={workflow.needs_pull_request ? "Anything to look out for" : "Task"}
        rows={workflow.needs_pull_request ? 2 : 5}
        required={!workflow.needs_pull_request}
        data-initial-focus
        value={draft.value}
        onValue={draft.set}
      />
      <div class="field-grid">
        <SelectField
          label="Project"
          value={projectId}
          options={known}
          onValue={(id) => {
            setChosenId(Number(id));
            setStart(usualStart);
          }}
        />
        <TextField
          label="Budget in USD"
          type="number"
          min="0.01"
          step="any"
          required
          value={budget}
          onValue={setBudget}
        />
      </div>
      {project && !project.check_command && workflow.steps.some(({ check }) => check) && (
        <Notice tone="warning">
          {project.name} has no check command, so nothing would check the work.
        </Notice>
      )}
      {project &&
        (workflow.needs_pull_request ? (
          <PullRequestField projectId={projectId} start={start} onChange={setStart} />
        ) : (
          <StartFields
            projectId={projectId}
            start={start}
            known={branches}
            isSeveral={false}
            onChange={setStart}
          />
        ))}
      {!!pools.data.value?.length && (
        <SelectField
          label="Runs in"
          value={poolId ?? ""}
          options={[NO_POOL, ...pools.data.value]}
          onValue={(id) => setPoolId(Number(id) || undefined)}
        />
      )}
      {!poolId && (
        <CheckField
          label="Sandbox"
          hint={
            sandbox
              ? "Agents edit the worktree, and run commands in the sandbox, without asking."
              : "Commands that would ask are denied, and the check runs the agents' code unconfined."
          }
          checked={sandbox}
          onValue={setSandbox}
        />
      )}
    </FormDialog>
  );
}
