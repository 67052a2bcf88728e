/** What the launcher's form holds: a person's choices now, over their last ones, over the persona's. */
import type { Account, Schemas } from "../api/types";
import { pools } from "../state/collections";
import { type Agent, PLAIN } from "./agents";
import { type Start, USUAL_START } from "./start";

export type Choices = Omit<Schemas["Choices"], "pool_id"> & { pool_id?: number | null };

export const DANGEROUS = "bypassPermissions";

/** Everything in the launcher that shapes the command. */
export interface Recipe {
  agent: Agent;
  projectId: number;
  accountId?: number;
  poolId?: number;
  model: string;
  /** A permission mode, or empty for the configured one. */
  permissions: string;
  sandbox: boolean;
  /** Commands in the sandbox ask nobody. */
  autoAllow: boolean;
  worktree: boolean;
  start: Start;
  polling: boolean;
  /** As typed; empty for no cap. */
  budget: string;
}

/** What has been chosen since the launcher opened. */
export type Chosen = Partial<Recipe> & Pick<Recipe, "projectId">;

export interface Recalled {
  recipe: Recipe;
  /** Each says where the form differs from the last launch, and why. */
  changes: string[];
}

interface Known {
  agents: Agent[];
  accounts: Pick<Account, "id">[];
  last?: Choices;
  /** The project is in a git repository that a worktree can be made of. */
  canBranch?: boolean;
}

function wasChosen({ shell, persona }: Agent, last: Choices): boolean {
  return last.shell ? Boolean(shell) : !shell && (persona?.id ?? null) === last.persona_id;
}

export function recall(chosen: Chosen, { agents, accounts, last, canBranch }: Known): Recalled {
  const lastAgent = last && agents.find((agent) => wasChosen(agent, last));
  const agent = chosen.agent ?? lastAgent ?? agents[0] ?? PLAIN;
  const { persona } = agent;
  // A model or a permission mode that suited one persona is not carried to another.
  const own = agent.key === lastAgent?.key ? last : undefined;
  const hasAccount = accounts.some(({ id }) => id === last?.account_id);
  // A persona's dangerous default needs a click on it, unless nothing is remembered.
  const isDangerous = persona?.default_dangerous && !own && (chosen.agent || !last);
  const lastMode = own?.permission_mode === DANGEROUS ? "" : (own?.permission_mode ?? "");

  const recipe: Recipe = {
    agent,
    accountId: (hasAccount && last?.account_id) || undefined,
    model: own?.model_override ?? "",
    permissions: isDangerous ? DANGEROUS : lastMode,
    sandbox: Boolean(persona?.default_sandbox || last?.sandbox),
    autoAllow: Boolean(own?.sandbox_auto_allow),
    worktree: Boolean(canBranch && (last?.worktree ?? true)),
    start: USUAL_START,
    polling: Boolean(own ? own.polling : persona?.default_polling),
    budget: String(own?.budget_usd ?? persona?.default_budget_usd ?? ""),
    ...chosen,
  };
  const changes = [
    last &&
      !lastAgent &&
      !chosen.agent &&
      `Your last persona here, ${last.persona_id}, is disabled or gone.`,
    last?.account_id &&
      !hasAccount &&
      !chosen.accountId &&
      "Your last account here is gone, so the default one pays.",
    own?.permission_mode === DANGEROUS &&
      chosen.permissions === undefined &&
      "Last time you skipped all checks. That choice is never remembered.",
  ];
  const recalled = { recipe, changes: changes.filter((change) => typeof change === "string") };
  return inPool(recalled, chosen, last);
}

/** A pool brings a worktree, and takes the place of the sandbox. */
function inPool({ recipe, changes }: Recalled, chosen: Chosen, last?: Choices): Recalled {
  const known = pools.data.value ?? [];
  const wantedId = "poolId" in chosen ? chosen.poolId : last?.pool_id;
  const wanted = known.find(({ id }) => id === wantedId);
  const pool = wanted ?? (recipe.agent.persona?.requires_pool ? known[0] : undefined);
  if (pool) {
    const forced = { poolId: pool.id, worktree: true, sandbox: false, autoAllow: false };
    return { recipe: { ...recipe, ...forced }, changes };
  }
  const gone = wantedId ? ["Your pool is gone, so this runs on the project's own machine."] : [];
  return { recipe: { ...recipe, poolId: undefined }, changes: [...changes, ...gone] };
}

/** The choices after a click on an agent. What its persona has a default for goes back to that. */
export function withAgent(chosen: Chosen, agent: Agent): Chosen {
  const next = { ...chosen, agent };
  const { default_dangerous, default_sandbox, default_polling } = agent.persona ?? {};
  // One persona's dangerous choice must not carry over to the next.
  if (default_dangerous || next.permissions === DANGEROUS) delete next.permissions;
  if (default_sandbox) delete next.sandbox;
  if (typeof default_polling === "boolean") delete next.polling;
  return next;
}

/** The form's choices as they are remembered. A shell leaves the agents' sandbox as it was. */
export function choicesOf(recipe: Recipe, budget: number | null): Choices {
  return {
    shell: Boolean(recipe.agent.shell),
    persona_id: recipe.agent.persona?.id ?? null,
    account_id: recipe.accountId ?? null,
    ...(recipe.poolId && { pool_id: recipe.poolId }),
    model_override: recipe.model.trim(),
    permission_mode: (recipe.permissions || null) as Choices["permission_mode"],
    sandbox: recipe.sandbox,
    sandbox_auto_allow: recipe.sandbox && recipe.autoAllow,
    worktree: recipe.worktree,
    polling: recipe.polling,
    budget_usd: budget,
  };
}
