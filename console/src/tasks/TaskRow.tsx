import {
  Ban,
  ChevronDown,
  ChevronUp,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CirclePlay,
  RotateCw,
  Trash2,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { request } from "../api/client";
import { canOperate } from "../bootstrap";
import { Markdown } from "../conversation/Markdown";
import { Consequences } from "../deletion/Consequences";
import { useAction } from "../state/action";
import { Button, IconButton } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { FormDialog } from "../ui/FormDialog";
import { Row } from "../ui/Page";
import { toastError } from "../ui/Toasts";
import { dollars } from "../usage/figures";
import type { Task } from "./tasks";

const STATES = {
  queued: { label: "Queued", icon: CircleDashed, tone: "" },
  running: { label: "Running", icon: CirclePlay, tone: "info" },
  done: { label: "Done", icon: CircleCheck, tone: "success" },
  failed: { label: "Failed", icon: CircleAlert, tone: "error" },
  interrupted: { label: "Interrupted", icon: CirclePause, tone: "warning" },
  cancelled: { label: "Cancelled", icon: Ban, tone: "" },
};

export function TaskRow({ task }: { task: Task }) {
  const [open, setOpen] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const retry = useAction(toastError);
  const { label, icon, tone } = STATES[task.state];

  return (
    <Row
      icon={icon}
      title={<span class="truncate task-title">{task.text.slice(0, 300)}</span>}
      detail={
        <span class="task-facts">
          <span class={`badge ${tone}`}>{label}</span>
          <Facts task={task} />
        </span>
      }
      actions={
        <>
          {canOperate && task.finished_at && task.state !== "done" && (
            <Button
              icon={RotateCw}
              busy={retry.busy}
              onClick={() =>
                retry.run(() => request("POST", "/tasks/{id}/retry", { path: { id: task.id } }))
              }
            >
              Retry
            </Button>
          )}
          {canOperate && task.state !== "running" && (
            <IconButton
              icon={Trash2}
              label={`Delete task ${task.id}`}
              onClick={() => setDeleting(true)}
            />
          )}
          <IconButton
            icon={open ? ChevronUp : ChevronDown}
            label={`Show all of task ${task.id}`}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
        </>
      }
    >
      {task.detail && <p class="task-detail">{task.detail}</p>}
      {open && <p class="task-text">{task.text}</p>}
      {open && task.answer && <Markdown text={task.answer} />}
      {!open && task.answer && <p class="truncate task-detail">{task.answer.slice(0, 300)}</p>}
      {deleting && (
        <FormDialog
          title={`Delete task ${task.id}`}
          submitLabel="Delete"
          destructive
          onSubmit={() => request("DELETE", "/tasks/{id}", { path: { id: task.id } })}
          onClose={() => setDeleting(false)}
        >
          <p>
            {task.finished_at ? "Its conversation stays in History." : "No agent will be given it."}
          </p>
          <Consequences kind="task" id={task.id} />
        </FormDialog>
      )}
    </Row>
  );
}

function Facts({ task }: { task: Task }) {
  return (
    <>
      <span>#{task.id}</span>
      <span>
        {task.task_owner} in {task.project_name}
      </span>
      {task.session_id && <Link href={`/sessions/${task.session_id}`}>Session</Link>}
      {task.attempt > 1 && <span>attempt {task.attempt}</span>}
      {!!task.cost_usd && <span>{dollars(task.cost_usd)}</span>}
      <Elapsed since={task.finished_at ?? task.started_at ?? task.created_at} />
    </>
  );
}
