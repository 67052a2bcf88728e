import "./workflows.css";
import { type Attempt, KINDS, nameOf, STATES } from "./runs";

interface ShownStep {
  kind: Attempt["kind"];
  persona_id?: string | null;
  state?: keyof typeof STATES;
}

/** A workflow's steps on one line. In a run, each has the colour of its state. */
export function StepLine({ steps }: { steps: readonly ShownStep[] }) {
  return (
    <ol class="step-line" aria-label="Steps">
      {steps.map((step, position) => {
        const state = step.state && step.state !== "queued" ? STATES[step.state] : undefined;
        const Icon = state?.icon ?? KINDS[step.kind].icon;
        return (
          <li key={position}>
            <span class={`badge ${state?.tone ?? ""}`} title={state?.label}>
              <Icon role="img" aria-label={state?.label ?? KINDS[step.kind].label} /> {nameOf(step)}
            </span>
          </li>
        );
      })}
    </ol>
  );
}
