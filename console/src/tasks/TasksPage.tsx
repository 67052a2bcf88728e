import "./tasks.css";
import { ListChecks, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { canOperate } from "../bootstrap";
import { sessions } from "../state/collections";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { NewTaskDialog } from "./NewTaskDialog";
import { TaskRow } from "./TaskRow";
import { type TaskList, useTasks } from "./tasks";

export function TasksPage() {
  const [adding, setAdding] = useState(false);
  const open = useTasks({ finished: false }, ["tasks", "sessions", "personas", "projects"]);
  const troubled = useTasks({ retriable: true, finished: true }, ["tasks", "projects"]);
  const done = useTasks({ state: "done", finished: true }, ["tasks", "projects"]);
  const lists = [open, troubled, done];

  return (
    <Page
      title="Tasks"
      lead="Work for whichever agent is free. An idle session with polling on takes the oldest."
      actions={
        canOperate && (
          <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
            New task
          </Button>
        )
      }
    >
      <ErrorNotice error={lists.find(({ error }) => error)?.error} />
      <Pollers />
      {lists.every(({ tasks }) => tasks?.length === 0) && (
        <Empty icon={ListChecks}>
          No tasks yet. Add some, launch a persona with polling on, and come back for the answers.
        </Empty>
      )}
      <Section title="Did not finish" list={troubled} />
      <Section title="Queue" list={open} />
      <Section title="Done" list={done} />
      {adding && <NewTaskDialog onClose={() => setAdding(false)} />}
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

function Section({ title, list }: { title: string; list: TaskList }) {
  if (!list.tasks?.length) return null;
  return (
    <section class="task-section" aria-label={title}>
      <h2>{title}</h2>
      <ul class="rows">
        {list.tasks.map((task) => (
          <TaskRow key={task.id} task={task} />
        ))}
      </ul>
      {list.more && <Button onClick={list.more}>Show more</Button>}
    </section>
  );
}
