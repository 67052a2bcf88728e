import { Pencil, Play, Workflow as WorkflowIcon } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { canOperate, isAdmin, serverPath } from "../bootstrap";
import { useList } from "../state/resource";
import { Button } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page, Row } from "../ui/Page";
import { usePaced } from "../usage/paced";
import { type ListedRun, STATES, spendOf, stepsOf, type Workflow } from "./runs";
import { StartDialog } from "./StartDialog";
import { StepLine } from "./StepLine";

const FIRST = 10;
const LONGEST_PAGE = 1000;

export function WorkflowsPage() {
  const [starting, setStarting] = useState<Workflow>();
  const workflows = useList("/workflows", {}, ["workflows"]);
  const enabled = workflows.data.value?.filter((workflow) => workflow.enabled);

  return (
    <Page
      title="Workflows"
      lead="A task goes through a list of steps, such as building, checking and review."
      actions={
        isAdmin && (
          <a class="button" href={serverPath("/admin/workflows/workflow/")}>
            <Pencil /> Edit workflows
          </a>
        )
      }
    >
      <ErrorNotice error={workflows.error.value} />
      <Runs title="Under way" finished={false} />
      {enabled?.length === 0 && (
        <Empty icon={WorkflowIcon}>
          Every workflow is disabled. An admin can add or enable one.
        </Empty>
      )}
      {!!enabled?.length && (
        <section aria-label="Start a run">
          <h2>{canOperate ? "Start a run" : "Workflows"}</h2>
          <ul class="rows">
            {enabled.map((workflow) => (
              <Row
                key={workflow.id}
                icon={WorkflowIcon}
                title={workflow.name}
                detail={workflow.description}
                actions={
                  canOperate && (
                    <Button
                      icon={Play}
                      aria-label={`Start ${workflow.name}`}
                      onClick={() => setStarting(workflow)}
                    >
                      Start
                    </Button>
                  )
                }
              >
                <StepLine steps={stepsOf(workflow)} />
              </Row>
            ))}
          </ul>
        </section>
      )}
      <Runs title="Ended" finished />
      {starting && <StartDialog workflow={starting} onClose={() => setStarting(undefined)} />}
    </Page>
  );
}

function Runs({ title, finished }: { title: string; finished: boolean }) {
  const [limit, setLimit] = useState(FIRST);
  const page = usePaced("/workflow-runs", { query: { finished, limit } }, [
    "workflows",
    "projects",
  ]);
  const shown = useRef(page.data.value); // it stays while a longer list loads
  shown.current = page.data.value ?? shown.current;
  if (!shown.current?.results.length) return null;
  return (
    <section class="workflow-runs" aria-label={title}>
      <h2>{title}</h2>
      <ul class="rows">
        {shown.current.results.map((run) => (
          <RunRow key={run.id} run={run} />
        ))}
      </ul>
      {shown.current.next && limit < LONGEST_PAGE && (
        <Button onClick={() => setLimit(Math.min(limit * 4, LONGEST_PAGE))}>Show more</Button>
      )}
    </section>
  );
}

function RunRow({ run }: { run: ListedRun }) {
  const { label, icon, tone } = STATES[run.state];
  return (
    <Row
      icon={icon}
      title={
        <Link class="truncate run-title" href={`/workflows/${run.id}`}>
          {run.title}
        </Link>
      }
      detail={
        <span class="run-facts">
          <span class={`badge ${tone}`}>{label}</span>
          <span>
            {run.workflow_name} in {run.project_name}
          </span>
          <span>{spendOf(run)}</span>
          <Elapsed since={run.finished_at ?? run.created_at} />
        </span>
      }
    >
      <StepLine steps={run.steps} />
      {run.detail && <p class="truncate run-detail">{run.detail}</p>}
    </Row>
  );
}
