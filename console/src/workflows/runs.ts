import {
  Ban,
  Bot,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDollarSign,
  CirclePause,
  CirclePlay,
  FlaskConical,
  GitMerge,
  GitPullRequest,
  ScanSearch,
  ShieldX,
  UserCheck,
} from "lucide-preact";
import type { Schemas } from "../api/types";
import { personas } from "../state/collections";
import { dollars } from "../usage/figures";

export type Workflow = Schemas["Workflow"];
export type ListedRun = Schemas["ListedWorkflowRun"];
export type Run = Schemas["WorkflowRun"];
export type Attempt = Schemas["Attempt"];
type Kind = Attempt["kind"];

export const STATES = {
  queued: { label: "Queued", icon: CircleDashed, tone: "" },
  running: { label: "Running", icon: CirclePlay, tone: "info" },
  waiting: { label: "Waiting", icon: CirclePause, tone: "warning" },
  over_budget: { label: "Over budget", icon: CircleDollarSign, tone: "warning" },
  done: { label: "Done", icon: CircleCheck, tone: "success" },
  failed: { label: "Failed", icon: CircleAlert, tone: "error" },
  denied: { label: "Denied", icon: ShieldX, tone: "error" },
  interrupted: { label: "Interrupted", icon: CirclePause, tone: "warning" },
  cancelled: { label: "Cancelled", icon: Ban, tone: "" },
};

export const KINDS = {
  agent: { label: "Work", icon: Bot, passed: "Done" },
  review: { label: "Review", icon: ScanSearch, passed: "Approved" },
  check: { label: "Check", icon: FlaskConical, passed: "Passed" },
  approve: { label: "Approval", icon: UserCheck, passed: "Approved" },
  pull_request: { label: "Pull request", icon: GitPullRequest, passed: "Opened" },
  land: { label: "Land", icon: GitMerge, passed: "Landed" },
};

const OUTCOMES = {
  skipped: { label: "Skipped", tone: "" },
  failed_check: { label: "Failed", tone: "error" },
  changes_requested: { label: "Changes requested", tone: "warning" },
  blocked: { label: "Blocked", tone: "warning" },
  void: { label: "Does not count", tone: "" },
  failed: STATES.failed,
  denied: STATES.denied,
  interrupted: STATES.interrupted,
  cancelled: STATES.cancelled,
};

/** An attempt that has not ended is in its run's state. */
export function outcomeOf({ outcome, kind }: Attempt, run: Run): { label: string; tone: string } {
  if (!outcome) return STATES[run.state];
  return outcome === "passed" ? { label: KINDS[kind].passed, tone: "success" } : OUTCOMES[outcome];
}

export function nameOf({ kind, persona_id }: { kind: Kind; persona_id?: string | null }): string {
  if (!persona_id) return KINDS[kind].label;
  return personas.data.value?.find(({ id }) => id === persona_id)?.name ?? persona_id;
}

/** A workflow's steps, in the shape that a run gives its own. */
export function stepsOf({ steps }: Workflow) {
  return steps.map((step) => {
    const flag = (["check", "approve", "pull_request", "land"] as const).find((one) => step[one]);
    const kind: Kind = flag ?? (step.verdict ? "review" : "agent");
    return { kind, persona_id: step.persona_id };
  });
}

export function spendOf({ cost_usd, budget_usd }: ListedRun): string {
  return `${cost_usd === null ? "An unknown part" : dollars(cost_usd)} of ${dollars(budget_usd)}`;
}
