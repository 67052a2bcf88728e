import type { ComponentChildren } from "preact";
import { gist, QuotaGauges, useQuotas } from "../accounts/Quota";
import type { Account } from "../api/types";
import { accountsFor, nameWithHost } from "../hosts/hosts";
import { PERMISSION_MODES } from "../session/permissionModes";
import { projects } from "../state/collections";
import { useList } from "../state/resource";
import { CheckField, SelectField, TextField } from "../ui/Field";
import { PoolField } from "./PoolField";
import { DANGEROUS, type Recipe } from "./recipe";
import { USUAL_START } from "./start";

const PERMISSIONS = [
  { id: "", name: "As configured" },
  ...PERMISSION_MODES,
  { id: DANGEROUS, name: "Skip all checks (dangerous)" },
];

const POLLING = [
  { id: "off", name: "Off" },
  { id: "on", name: "Take queued tasks when idle" },
];

/** The notice that a tick brings up takes room, and must not cover the box that was ticked. */
function keepInSight({ target }: Event): void {
  if ((target as HTMLInputElement).type !== "checkbox") return;
  setTimeout(() => (target as Element).scrollIntoView({ block: "center" }));
}

interface LaunchOptionsProps {
  recipe: Recipe;
  account?: Account;
  onChange(change: Partial<Recipe>): void;
  /** Where the worktree starts. */
  children: ComponentChildren;
}

export function LaunchOptions({ recipe, account, onChange, children }: LaunchOptionsProps) {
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
          options={(projects.data.value ?? []).map((one) => ({
            id: one.id,
            name: nameWithHost(one),
          }))}
          onValue={(id) => onChange({ projectId: Number(id), start: USUAL_START })}
        />
        <SelectField
          label="Account"
          value={account?.id ?? ""}
          options={accountsFor(recipe.projectId, { inPool: Boolean(recipe.poolId) }).map(
            ({ id, name }) => ({
              id,
              name: name + gist(quotaOf(id)),
            }),
          )}
          onValue={(id) => onChange({ accountId: Number(id) })}
        />
        <PoolField recipe={recipe} onChange={onChange} />
        {!shell && (
          <>
            <TextField
              label="Model"
              list="model-names"
              value={recipe.model}
              placeholder={persona?.model || "Account's default"}
              onValue={(model) => onChange({ model })}
            />
            <SelectField
              label="Permissions"
              value={recipe.permissions}
              options={PERMISSIONS}
              onValue={(permissions) => onChange({ permissions })}
            />
            <TextField
              label="Spend cap in USD"
              value={recipe.budget}
              placeholder="No cap"
              inputMode="decimal"
              onValue={(budget) => onChange({ budget })}
            />
            {persona?.task_owner && (
              <SelectField
                label="Polling"
                value={recipe.polling ? "on" : "off"}
                options={POLLING}
                onValue={(choice) => onChange({ polling: choice === "on" })}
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
      <div class="launcher-checks" onChange={keepInSight}>
        <CheckField
          label="Worktree"
          hint="A folder and branch of its own, from the base's newest commit."
          checked={recipe.worktree}
          disabled={Boolean(recipe.poolId)}
          onValue={(worktree) => onChange({ worktree })}
        />
        {recipe.worktree && children}
        {!shell && (
          <>
            <CheckField
              label="Sandbox"
              disabled={Boolean(recipe.poolId)}
              hint="Commands write only in the project, and ask before they use the network."
              checked={recipe.sandbox}
              onValue={(sandbox) => onChange({ sandbox, autoAllow: false })}
            />
            <CheckField
              label="No questions about commands"
              disabled={Boolean(recipe.poolId)}
              hint="They run in the sandbox, without asking."
              checked={recipe.sandbox && recipe.autoAllow}
              onValue={(autoAllow) => onChange({ sandbox: true, autoAllow })}
            />
          </>
        )}
      </div>
    </>
  );
}
