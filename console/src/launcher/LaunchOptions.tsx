import { gist, QuotaGauges, useQuotas } from "../accounts/Quota";
import type { Account } from "../api/types";
import { PERMISSION_MODES } from "../session/permissionModes";
import { accounts, projects } from "../state/collections";
import { useList } from "../state/resource";
import { CheckField, SelectField, TextField } from "../ui/Field";
import { DANGEROUS, type Recipe } from "./launch";

const PERMISSIONS = [
  { id: "", name: "As configured" },
  ...PERMISSION_MODES,
  { id: DANGEROUS, name: "Skip all checks (dangerous)" },
];

const POLLING = [
  { id: "off", name: "Off" },
  { id: "on", name: "Take queued tasks when idle" },
];

interface LaunchOptionsProps {
  recipe: Recipe;
  account?: Account;
  onChange(recipe: Recipe): void;
}

export function LaunchOptions({ recipe, account, onChange }: LaunchOptionsProps) {
  const { persona, shell } = recipe.agent;
  const models = useList("/models", {}).data.value;
  const quotas = useQuotas();
  const quotaOf = (id?: number) => quotas.find(({ account_id }) => account_id === id);
  return (
    <>
      <div class="field-grid">
        <SelectField
          label="Project"
          value={recipe.projectId}
          options={projects.data.value ?? []}
          onValue={(id) => onChange({ ...recipe, projectId: Number(id) })}
        />
        <SelectField
          label="Account"
          value={account?.id ?? ""}
          options={(accounts.data.value ?? []).map(({ id, name }) => ({
            id,
            name: name + gist(quotaOf(id)),
          }))}
          onValue={(id) => onChange({ ...recipe, accountId: Number(id) })}
        />
        {!shell && (
          <>
            <TextField
              label="Model"
              list="model-names"
              value={recipe.model}
              placeholder={persona?.model || "Account's default"}
              onValue={(model) => onChange({ ...recipe, model })}
            />
            <SelectField
              label="Permissions"
              value={recipe.permissions}
              options={PERMISSIONS}
              onValue={(permissions) => onChange({ ...recipe, permissions })}
            />
            <TextField
              label="Spend cap in USD"
              value={recipe.budget}
              placeholder="No cap"
              inputMode="decimal"
              onValue={(budget) => onChange({ ...recipe, budget })}
            />
            {persona?.task_owner && (
              <SelectField
                label="Polling"
                value={recipe.polling ? "on" : "off"}
                options={POLLING}
                onValue={(choice) => onChange({ ...recipe, polling: choice === "on" })}
              />
            )}
          </>
        )}
      </div>
      <datalist id="model-names">
        {models?.map(({ id, name }) => (
          <option key={id} value={id} label={name} />
        ))}
      </datalist>
      {!shell && <QuotaGauges quota={quotaOf(account?.id)} />}
      <CheckField
        label="Worktree"
        hint="A folder and branch of its own, from the project's last commit."
        checked={Boolean(recipe.worktree)}
        onValue={(worktree) => onChange({ ...recipe, worktree })}
      />
      {!shell && (
        <CheckField
          label="Sandbox"
          hint="Commands write only in the project, and ask before they use the network."
          checked={recipe.sandbox}
          onValue={(sandbox) => onChange({ ...recipe, sandbox })}
        />
      )}
    </>
  );
}
