import { useRef, useState } from "preact/hooks";
import { request } from "../api/client";
import type { Account } from "../api/types";
import { isAnothers } from "../bootstrap";
import { HostField } from "../hosts/HostField";
import { FolderField } from "../projects/FolderField";
import { accounts } from "../state/collections";
import { useForm } from "../state/form";
import { useRead } from "../state/resource";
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
  const form = useForm({
    draft: `account.${account?.id ?? "new"}`,
    row: account ?? {},
    fields: { name: String, config_dir: String, owner: (text) => text.trim() || null },
  });
  // As they were on opening: a variable that someone adds meanwhile must not count as removed.
  const [storedNames] = useState(account?.env_names ?? []);
  const [variables, setVariables] = useState(() => storedVariables(storedNames));
  const [declined, setDeclined] = useState<string[]>([]);
  const [hostId, setHostId] = useState(account?.host_id ?? undefined);
  const shareable = useRead("/account-sharing", { query: { host_id: hostId } });
  const offered = account ? [] : (shareable.data.value?.names ?? []);
  const saved = useRef(account); // if sharing fails, the next try must not add a second account

  function write(): Promise<Account> {
    const env = changedVariables(storedNames, variables);
    if (account) return form.patch("/accounts/{id}", { id: account.id }, { env });
    const { name, config_dir, owner } = form.values();
    const body = { name, owner, host_id: hostId, config_dir: config_dir || undefined, env };
    return saved.current
      ? request("PATCH", "/accounts/{id}", { path: { id: saved.current.id }, body })
      : request("POST", "/accounts", { body });
  }

  async function save() {
    saved.current = await write();
    const names = offered.filter((one) => !declined.includes(one));
    if (names.length)
      await request("POST", "/accounts/{account_id}/share", {
        path: { account_id: saved.current.id },
        body: { names },
      });
    await accounts.refresh();
    await onAdded?.(saved.current);
  }

  return (
    <FormDialog
      title={account ? "Edit account" : "Add account"}
      submitLabel={
        account || variables.length || isAnothers(form.values().owner) ? "Save" : "Add and log in"
      }
      draft={form}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" {...form.bind("name")} required data-initial-focus />
      {!account && <HostField value={hostId} onValue={setHostId} />}
      <FolderField
        hostId={hostId}
        label="Config folder"
        hint="Holds the login, settings and transcripts. Leave it empty for a new one."
        {...form.bind("config_dir")}
      />
      <TextField
        label="Private to"
        hint="A user's name. Nobody else can then launch on it, or type in its sessions."
        placeholder="Shared by everyone"
        {...form.bind("owner")}
      />
      {offered.length > 0 && (
        <fieldset class="sharing">
          <legend>Share from the {hostId ? "host's first" : "default"} account</legend>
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
