import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Account } from "../api/types";
import { FolderField } from "../projects/FolderField";
import { accounts } from "../state/collections";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { changedVariables, storedVariables, VariableEditor } from "./VariableEditor";

/** Edits an account, or creates one when none is given. */
export function AccountDialog({ account, onClose }: { account?: Account; onClose(): void }) {
  const [name, setName] = useState(account?.name ?? "");
  const [configDir, setConfigDir] = useState(account?.config_dir ?? "");
  // As they were on opening: a variable that someone adds meanwhile must not count as removed.
  const [storedNames] = useState(account?.env_names ?? []);
  const [variables, setVariables] = useState(() => storedVariables(storedNames));

  async function save() {
    const body = { name, config_dir: configDir, env: changedVariables(storedNames, variables) };
    if (account) await request("PATCH", `/accounts/${account.id}`, body);
    else await request("POST", "/accounts", body);
    await accounts.refresh();
  }

  return (
    <FormDialog
      title={account ? "Edit account" : "New account"}
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" value={name} onValue={setName} required data-initial-focus />
      <FolderField
        label="Config folder"
        hint="Holds the login, settings and transcripts. Leave it empty for Claude Code's own."
        value={configDir}
        onValue={setConfigDir}
      />
      <VariableEditor variables={variables} onChange={setVariables} />
    </FormDialog>
  );
}
