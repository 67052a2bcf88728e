import "./tasks.css";
import { Gauge, ListChecks, Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { canOperate } from "../bootstrap";
import { sessions } from "../state/collections";
import type { Topic } from "../state/events";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { useWorktrees } from "../work/store";
import { NewTaskDialog } from "./NewTaskDialog";
import { CancelQueuedDialog, LimitDialog } from "./QueueDialogs";
import { TaskRow } from "./TaskRow";
import { type TaskList, useTasks } from "./tasks";

const ENDED: Topic[] = ["tasks", "projects", "review"];
const WAITED_ON: Topic[] = [
  "tasks",
  "sessions",
  "personas",
  "projects",
  "hosts",
  "pools",
  "quota",
  "budgets",
];

export function TasksPage() {
  const [adding, setAdding] = useState(false);
  const [limiting, setLimiting] = useState(false);
  const [clearing, setClearing] = useState(false);
  const running = useTasks({ started: true, finished: false }, ["tasks", "projects"]);
  const queued = useTasks({ started: false }, WAITED_ON);
  const troubled = useTasks({ retriable: true, finished: true }, ENDED);
  const toReview = useTasks({ to_review: true, finished: true }, ENDED);
  const done = useTasks({ state: "done", to_review: false, finished: true }, ENDED);
  const lists = [running, queued, troubled, toReview, done];
  const likeliest = (queued.tasks?.[0] ?? running.tasks?.[0])?.project_id;
  useWorktrees();

  return (
    <Page
      title="Tasks"
      lead="Queue work, and come back to review it. Each task gets its own agent, or goes to one that polls."
      actions={
        canOperate && (
          <div class="actions">
            <Button icon={Gauge} aria-haspopup="dialog" onClick={() => setLimiting(true)}>
              Limit
            </Button>
            <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
              New task
            </Button>
          </div>
        )
      }
    >
      <ErrorNotice error={lists.find(({ error }) => error)?.error} />
      <Pollers />
      {lists.every(({ tasks }) => tasks?.length === 0) && (
        <Empty icon={ListChecks}>
          No tasks yet. Add one, or paste a list, and agents work through them a few at a time.
        </Empty>
      )}
      <Section title="To review" list={toReview} />
      <Section title="Running" list={running} />
      <Section title="Did not finish" list={troubled} />
      <Section title="Queue" list={queued}>
        {canOperate && (
          <Button variant="quiet" aria-haspopup="dialog" onClick={() => setClearing(true)}>
            Cancel all
          </Button>
        )}
      </Section>
      <Section title="Done" list={done} />
      {adding && <NewTaskDialog onClose={() => setAdding(false)} />}
      {limiting && <LimitDialog projectId={likeliest} onClose={() => setLimiting(false)} />}
      {clearing && <CancelQueuedDialog projectId={likeliest} onClose={() => setClearing(false)} />}
    </Page>
  );
}

function Pollers() {
  const polling = sessions.data.value?.filter(
    ({ polling, status, archived, mode }) =>
      polling && status === "running" && !archived && mode !== "shell",
  );
  if (!polling?.length) return null;
  return (
    <p class="task-pollers">
      Polling
      {polling.map(({ id, title, project_name }) => (
        <Link key={id} class="badge info" href={`/sessions/${id}`}>
          <span class="truncate">
            {title} · {project_name}
          </span>
        </Link>
      ))}
    </p>
  );
}

interface SectionProps {
  title: string;
  list: TaskList;
  children?: ComponentChildren;
}

function Section({ title, list, children }: SectionProps) {
  if (!list.tasks?.length) return null;
  return (
    <section class="task-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {children}
      </header>
      <ul class="rows">
        {list.tasks.map((task) => (
          <TaskRow key={task.id} task={task} />
        ))}
      </ul>
      {list.more && <Button onClick={list.more}>Show more</Button>}
    </section>
  );
}
