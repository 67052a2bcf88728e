import { Ban, Hand, Pause, Play, RotateCw, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { request } from "../api/client";
import { Consequences } from "../deletion/Consequences";
import { useAction } from "../state/action";
import { Button, IconButton } from "../ui/Button";
import { SelectField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { toastError } from "../ui/Toasts";
import { nameOf, type Run } from "./runs";

export function RunActions({ run, onDone }: { run: Run; onDone(): Promise<void> }) {
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<"retry" | "cancel" | "delete">();
  const action = useAction(toastError);
  const path = { id: run.id };
  const close = () => setDialog(undefined);
  const isUnderWay = ["queued", "running", "waiting", "over_budget"].includes(run.state);
  const isBetweenSteps = run.paused_by && !run.card_id && run.attempts.at(-1)?.outcome;

  function send(verb: "pause" | "resume") {
    action.run(() => request("POST", `/workflow-runs/{id}/${verb}`, { path }).then(onDone));
  }

  function takeOver() {
    action.run(async () => {
      const { session_id } = await request("POST", "/workflow-runs/{id}/take-over", { path });
      if (session_id) navigate(`/sessions/${session_id}`);
    });
  }

  return (
    <div class="actions run-actions">
      {isUnderWay && run.paused_by && (
        <Button variant="primary" icon={Play} onClick={() => send("resume")}>
          {run.is_taken_over ? "Hand back" : "Resume"}
        </Button>
      )}
      {isUnderWay && !run.paused_by && (
        <Button icon={Pause} onClick={() => send("pause")}>
          Pause
        </Button>
      )}
      {isUnderWay && !run.is_taken_over && run.session_id && (
        <Button icon={Hand} onClick={takeOver}>
          Take over
        </Button>
      )}
      {(run.finished_at || isBetweenSteps) && (
        <Button icon={RotateCw} onClick={() => setDialog("retry")}>
          Retry
        </Button>
      )}
      {isUnderWay && (
        <Button icon={Ban} onClick={() => setDialog("cancel")}>
          Cancel
        </Button>
      )}
      {run.finished_at && (
        <IconButton icon={Trash2} label="Delete the run" onClick={() => setDialog("delete")} />
      )}
      {dialog === "retry" && <RetryDialog run={run} onClose={close} />}
      {dialog === "cancel" && (
        <FormDialog
          title="Cancel this run"
          submitLabel="Cancel the run"
          destructive
          onSubmit={() => request("POST", "/workflow-runs/{id}/cancel", { path }).then(onDone)}
          onClose={close}
        >
          <p>Its agent, check or landing stops. Its worktree stays, and you can retry it later.</p>
        </FormDialog>
      )}
      {dialog === "delete" && (
        <FormDialog
          title="Delete this run"
          submitLabel="Delete"
          destructive
          onSubmit={() =>
            request("DELETE", "/workflow-runs/{id}", { path }).then(() => navigate("/workflows"))
          }
          onClose={close}
        >
          <p>Its sessions and its worktree stay.</p>
          <Consequences kind="workflow-run" id={run.id} />
        </FormDialog>
      )}
    </div>
  );
}

function RetryDialog({ run, onClose }: { run: Run; onClose(): void }) {
  const [step, setStep] = useState(run.furthest_retry);
  const options = run.steps
    .slice(0, run.furthest_retry)
    .map((one) => ({ id: one.number, name: `${one.number}. ${nameOf(one)}` }));
  return (
    <FormDialog
      title="Retry this run"
      submitLabel="Retry"
      onSubmit={() =>
        request("POST", "/workflow-runs/{id}/retry", { path: { id: run.id }, body: { step } })
      }
      onClose={onClose}
    >
      <SelectField
        label="From step"
        value={step}
        options={options}
        onValue={(id) => setStep(Number(id))}
      />
      <p>
        It goes on with the work as it is now, with a fresh count of rounds and the same budget.
      </p>
    </FormDialog>
  );
}
