import "./accounts.css";
import { CircleUserRound, Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import { read, request } from "../api/client";
import type { Account } from "../api/types";
import { isAdmin, isAnothers } from "../bootstrap";
import { Consequences } from "../deletion/Consequences";
import { HostBadge } from "../hosts/HostBadge";
import { usableAccounts } from "../hosts/hosts";
import { accounts } from "../state/collections";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice } from "../ui/Notice";
import { Page, Row } from "../ui/Page";
import { AccountAdvice, useAccountStatus } from "./AccountAdvice";
import { AccountDialog } from "./AccountDialog";
import { LoginDialog } from "./LoginDialog";
import { type Quota, QuotaGauges, useQuotas } from "./Quota";

export function AccountsPage() {
  const [adding, setAdding] = useState(false);
  const [params, setParams] = useSearchParams();
  const loggingIn = accounts.data.value?.find(({ id }) => String(id) === params.get("login"));
  const quotas = useQuotas();
  const logIn = ({ id }: Account) => setParams({ login: String(id) }, { replace: true });

  async function logInIfNeeded(account: Account) {
    if (isAnothers(account.owner)) return;
    const status = await read("/accounts/{id}/status", { path: { id: account.id } });
    if (status.logged_in === false) logIn(account);
  }

  const addButton = isAdmin && (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      Add account
    </Button>
  );

  return (
    <Page
      title="Accounts"
      lead="An account is a Claude Code config folder plus variables. It decides who is billed."
      actions={addButton}
    >
      <ErrorNotice error={accounts.error.value} />
      <ul class="rows">
        {accounts.data.value?.map((account) => (
          <AccountRow
            key={account.id}
            account={account}
            quota={quotas.find(({ account_id }) => account_id === account.id)}
            onLogIn={() => logIn(account)}
          />
        ))}
      </ul>
      {adding && <AccountDialog onAdded={logInIfNeeded} onClose={() => setAdding(false)} />}
      {loggingIn && (
        <LoginDialog account={loggingIn} onClose={() => setParams({}, { replace: true })} />
      )}
    </Page>
  );
}

interface RowProps {
  account: Account;
  quota?: Quota;
  onLogIn(): void;
}

function AccountRow({ account, quota, onLogIn }: RowProps) {
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = () => setDialog(undefined);
  const remove = () =>
    request("DELETE", "/accounts/{id}", { path: { id: account.id } }).then(accounts.refresh);

  const usable = usableAccounts();
  const usual = usable.find((one) => one.is_own_default) ?? usable.find((one) => one.is_default);

  const title = (
    <>
      {account.name}
      <HostBadge of={account} />
      {account.owner && (
        <span class="badge">Private to {isAnothers(account.owner) ? account.owner : "you"}</span>
      )}
      {account.id === usual?.id && <span class="badge">Used unless you pick another</span>}
      {quota?.login_expired ? (
        <span class="badge warning">Not logged in</span>
      ) : (
        <LoginState account={account} />
      )}
    </>
  );
  const detail = account.config_dir ? (
    <code>{account.config_dir}</code>
  ) : (
    "Claude Code's own folder"
  );
  const actions = isAdmin && (
    <>
      <IconButton icon={Pencil} label={`Edit ${account.name}`} onClick={() => setDialog("edit")} />
      {!account.is_default && (
        <IconButton
          icon={Trash2}
          label={`Remove ${account.name}`}
          onClick={() => setDialog("remove")}
        />
      )}
    </>
  );

  return (
    <Row icon={CircleUserRound} title={title} detail={detail} actions={actions}>
      {account.env_names.length > 0 && (
        <ul class="variable-names" aria-label="Variables">
          {account.env_names.map((name) => (
            <li class="badge mono" key={name}>
              {name}
            </li>
          ))}
        </ul>
      )}
      <QuotaGauges quota={quota} />
      {!isAnothers(account.owner) && (
        <AccountAdvice account={account} isExpired={quota?.login_expired} onLogIn={onLogIn} />
      )}
      {dialog === "edit" && <AccountDialog account={account} onClose={close} />}
      {dialog === "remove" && (
        <FormDialog
          title="Remove account"
          submitLabel="Remove"
          destructive
          onSubmit={remove}
          onClose={close}
        >
          <p>
            <strong>{account.name}</strong> and its variables leave Commander. Its config folder is
            not touched.
          </p>
          <Consequences kind="account" id={account.id} />
        </FormDialog>
      )}
    </Row>
  );
}

function LoginState({ account }: { account: Account }) {
  const resource = useAccountStatus(account);
  const status = resource.data.value;
  const error = resource.error.value;
  if (!status && !error) return <span class="badge">Checking…</span>;

  const detail = <span class="login-detail">{error?.message ?? status?.detail}</span>;
  if (error || status?.logged_in === null) {
    return (
      <>
        <span class="badge error">Unknown</span> {detail}
      </>
    );
  }
  if (!status?.logged_in) return <span class="badge warning">Not logged in</span>;
  return (
    <>
      <span class="badge success" title={status.method}>
        Logged in
      </span>
      {detail}
    </>
  );
}
