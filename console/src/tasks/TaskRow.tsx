import {
  Ban,
  ChevronDown,
  ChevronUp,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CirclePlay,
  FileDiff,
  RotateCw,
  ShieldBan,
  Trash2,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { request } from "../api/client";
import { canOperate } from "../bootstrap";
import { Markdown } from "../conversation/Markdown";
import { Consequences } from "../deletion/Consequences";
import { LandButton } from "../landing/LandButton";
import { useAction } from "../state/action";
import { personas } from "../state/collections";
import { Button, IconButton } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { FormDialog } from "../ui/FormDialog";
import { Row } from "../ui/Page";
import { toastError } from "../ui/Toasts";
import { excerpt } from "../ui/words";
import { dollars } from "../usage/figures";
import { Figures } from "../work/Changes";
import { Chips } from "../work/Chips";
import { worktreeById } from "../work/store";
import type { Task } from "./tasks";

const STATES = {
  queued: { label: "Queued", icon: CircleDashed, tone: "" },
  running: { label: "Running", icon: CirclePlay, tone: "info" },
  done: { label: "Done", icon: CircleCheck, tone: "success" },
  failed: { label: "Failed", icon: CircleAlert, tone: "error" },
  interrupted: { label: "Interrupted", icon: CirclePause, tone: "warning" },
  denied: { label: "Denied", icon: ShieldBan, tone: "warning" },
  waiting: { label: "Needed a person", icon: CirclePause, tone: "warning" },
  over_budget: { label: "Over budget", icon: CirclePause, tone: "warning" },
  timed_out: { label: "Timed out", icon: CirclePause, tone: "warning" },
  cancelled: { label: "Cancelled", icon: Ban, tone: "" },
};

export function TaskRow({ task }: { task: Task }) {
  const [open, setOpen] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const [stopping, setStopping] = useState(false);
  const [, navigate] = useLocation();
  const action = useAction(toastError);
  const path = { id: task.id };
  const worktree = task.finished_at ? worktreeById(task.worktree_id) : undefined;
  const cancel = () => request("POST", "/tasks/{id}/cancel", { path });
  const { label, icon, tone } = STATES[task.state];

  return (
    <Row
      icon={icon}
      title={<span class="truncate task-title">{task.title || task.text.slice(0, 300)}</span>}
      detail={
        <span class="task-facts">
          <span class={`badge ${tone}`}>{label}</span>
          <Facts task={task} />
          {worktree && <Figures worktree={worktree} />}
          {worktree && <Chips worktree={worktree} />}
        </span>
      }
      actions={
        <>
          {canOperate && task.finished_at && task.state !== "done" && (
            <Button
              icon={RotateCw}
              busy={action.busy}
              onClick={() => action.run(() => request("POST", "/tasks/{id}/retry", { path }))}
            >
              Retry
            </Button>
          )}
          {worktree && task.state === "done" && <LandButton worktree={worktree} />}
          {worktree && task.session_id && (
            <Button
              icon={FileDiff}
              aria-label={`Review task ${task.id}`}
              onClick={() => navigate(`/sessions/${task.session_id}?tab=diff`)}
            >
              Review
            </Button>
          )}
          {canOperate && task.launch && (task.state === "queued" || task.state === "running") && (
            <IconButton
              icon={Ban}
              label={`Cancel task ${task.id}`}
              onClick={() => (task.state === "queued" ? action.run(cancel) : setStopping(true))}
            />
          )}
          {canOperate && (task.finished_at || (task.state === "queued" && !task.session_id)) && (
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
      {task.denied.slice(0, open ? undefined : 3).map(({ tool, summary }) => (
        <p key={tool + summary} class="truncate task-detail">
          Denied {tool}: <code>{summary}</code>
        </p>
      ))}
      {open && <p class="task-text">{task.text}</p>}
      {open && task.answer && <Markdown text={task.answer} />}
      {!open && task.answer && <p class="truncate task-detail">{excerpt(task.answer)}</p>}
      {stopping && (
        <FormDialog
          title={`Cancel task ${task.id}`}
          submitLabel="Stop its agent"
          destructive
          onSubmit={cancel}
          onClose={() => setStopping(false)}
        >
          <p>What it has changed so far stays in its worktree. A retry starts afresh.</p>
        </FormDialog>
      )}
      {deleting && (
        <FormDialog
          title={`Delete task ${task.id}`}
          submitLabel="Delete"
          destructive
          onSubmit={() => request("DELETE", "/tasks/{id}", { path })}
          onClose={() => setDeleting(false)}
        >
          <p>
            {task.finished_at ? "Its conversation stays in History." : "No agent will be given it."}
            {worktree && " Its worktree stays on the Work page."}
          </p>
          <Consequences kind="task" id={task.id} />
        </FormDialog>
      )}
    </Row>
  );
}

function Facts({ task }: { task: Task }) {
  const persona = personas.data.value?.find(({ id }) => id === task.persona_id);
  return (
    <>
      <span>#{task.id}</span>
      <span>
        {task.task_owner || persona?.name || task.persona_id} in {task.project_name}
      </span>
      {task.session_id && <Link href={`/sessions/${task.session_id}`}>Session</Link>}
      {task.landed_at && !task.worktree_id && <span class="badge success">Landed</span>}
      {task.attempt > 1 && <span>attempt {task.attempt}</span>}
      {!!task.cost_usd && <span>{dollars(task.cost_usd)}</span>}
      <Elapsed since={task.finished_at ?? task.started_at ?? task.created_at} />
    </>
  );
}
