import { useRef, useState } from "preact/hooks";
import { read, request } from "../api/client";
import type { Account } from "../api/types";
import { FolderField } from "../projects/FolderField";
import { accounts } from "../state/collections";
import { useResource } from "../state/resource";
import { CheckField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { changedVariables, storedVariables, VariableEditor } from "./VariableEditor";

const SHARED_AS: Record<string, [label: string, hint: string]> = {
  "settings.json": ["Settings", "and trusted folders, copied"],
  skills: ["Skills", "linked"],
  agents: ["Agents", "linked"],
  "CLAUDE.md": ["CLAUDE.md", "linked"],
};

interface AccountDialogProps {
  account?: Account;
  onAdded?(account: Account): Promise<void>;
  onClose(): void;
}

/** Edits an account, or creates one when none is given. */
export function AccountDialog({ account, onAdded, onClose }: AccountDialogProps) {
  const [name, setName] = useState(account?.name ?? "");
  const [configDir, setConfigDir] = useState(account?.config_dir ?? "");
  // As they were on opening: a variable that someone adds meanwhile must not count as removed.
  const [storedNames] = useState(account?.env_names ?? []);
  const [variables, setVariables] = useState(() => storedVariables(storedNames));
  const [declined, setDeclined] = useState<string[]>([]);
  const shareable = useResource("/account-sharing", read<{ names: string[] }>);
  const offered = account ? [] : (shareable.data.value?.names ?? []);
  const saved = useRef(account); // if sharing fails, the next try must not add a second account

  async function save() {
    const folder = configDir || saved.current === account ? { config_dir: configDir } : {};
    const body = { name, ...folder, env: changedVariables(storedNames, variables) };
    saved.current = saved.current
      ? await request<Account>("PATCH", `/accounts/${saved.current.id}`, body)
      : await request<Account>("POST", "/accounts", body);
    const names = offered.filter((one) => !declined.includes(one));
    if (names.length) await request("POST", `/accounts/${saved.current.id}/share`, { names });
    await accounts.refresh();
    await onAdded?.(saved.current);
  }

  return (
    <FormDialog
      title={account ? "Edit account" : "Add account"}
      submitLabel={account || variables.length ? "Save" : "Add and log in"}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" value={name} onValue={setName} required data-initial-focus />
      <FolderField
        label="Config folder"
        hint="Holds the login, settings and transcripts. Leave it empty for a new one."
        value={configDir}
        onValue={setConfigDir}
      />
      {offered.length > 0 && (
        <fieldset class="sharing">
          <legend>Share from the default account</legend>
          {offered.map((one) => (
            <CheckField
              key={one}
              label={SHARED_AS[one]?.[0] ?? one}
              hint={SHARED_AS[one]?.[1]}
              checked={!declined.includes(one)}
              onValue={(isOn) =>
                setDeclined(isOn ? declined.filter((other) => other !== one) : [...declined, one])
              }
            />
          ))}
          <small>Its login, keys and tokens are never shared.</small>
        </fieldset>
      )}
      <VariableEditor variables={variables} onChange={setVariables} />
    </FormDialog>
  );
}
