import type { Schemas } from "../api/types";
import { PERMISSION_MODES } from "../session/permissionModes";
import { pools } from "../state/collections";
import { CheckField, SelectField, TextField } from "../ui/Field";

/** How the agent of a task that launches runs. What is left out is the persona's to say. */
export interface LaunchChoices {
  mode?: string;
  base?: string;
  cap?: string;
  poolId?: number;
  sandbox?: boolean;
  denies?: boolean;
}

const USUAL_MODE = { id: "", name: "As the persona does" };
const NO_POOL = { id: "", name: "The project's machine" };

export function bodyOf({ mode, base, cap, poolId, sandbox, denies }: LaunchChoices) {
  return {
    permission_mode: (mode || null) as Schemas["TaskBatchRequest"]["permission_mode"],
    base: base?.trim() || null,
    budget_usd: cap ? Number(cap) : null,
    pool_id: poolId ?? null,
    sandbox_auto_allow: (sandbox && !poolId) || null,
    wait_in_inbox: !denies,
  };
}

interface TaskLaunchFieldsProps {
  choices: LaunchChoices;
  needsPool: boolean;
  onChange(change: LaunchChoices): void;
}

export function TaskLaunchFields({ choices, needsPool, onChange }: TaskLaunchFieldsProps) {
  const known = pools.data.value ?? [];
  return (
    <>
      <div class="field-grid">
        <SelectField
          label="Permissions"
          value={choices.mode ?? ""}
          options={[USUAL_MODE, ...PERMISSION_MODES]}
          onValue={(mode) => onChange({ mode })}
        />
        <TextField
          label="Base"
          placeholder="The project's branch"
          value={choices.base ?? ""}
          onValue={(base) => onChange({ base })}
        />
        <TextField
          label="Cap for each, in USD"
          placeholder="The persona's"
          type="number"
          min={0}
          step="any"
          value={choices.cap ?? ""}
          onValue={(cap) => onChange({ cap })}
        />
        {known.length > 0 && (
          <SelectField
            label="Runs in"
            value={choices.poolId ?? ""}
            options={needsPool ? known : [NO_POOL, ...known]}
            onValue={(id) => onChange({ poolId: Number(id) || undefined })}
          />
        )}
      </div>
      <CheckField
        label="Run commands in the sandbox"
        hint="They then ask nobody."
        disabled={Boolean(choices.poolId)}
        checked={Boolean(choices.sandbox && !choices.poolId)}
        onValue={(sandbox) => onChange({ sandbox })}
      />
      <CheckField
        label="Deny what needs a person"
        hint="Otherwise it waits in the inbox."
        checked={Boolean(choices.denies)}
        onValue={(denies) => onChange({ denies })}
      />
    </>
  );
}
