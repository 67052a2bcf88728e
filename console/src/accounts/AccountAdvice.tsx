import { useEffect } from "preact/hooks";
import { read, request } from "../api/client";
import type { Account, AccountStatus } from "../api/types";
import { isAdmin } from "../bootstrap";
import { useAction } from "../state/action";
import { accounts } from "../state/collections";
import { Resource } from "../state/resource";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";

const statuses = new Map<number, Resource<AccountStatus>>();

/** Asking the CLI is slow, so the last answer shows while a newer one is fetched. */
export function useAccountStatus({ id, host_id }: Account): Resource<AccountStatus> {
  const status =
    statuses.get(id) ?? new Resource(() => read("/accounts/{id}/status", { path: { id } }));
  statuses.set(id, status);
  useEffect(() => status.follow(host_id ? ["accounts", "hosts"] : ["accounts"]), [status]);
  return status;
}

interface AdviceProps {
  account: Account;
  isExpired?: boolean;
  onLogIn?(): void;
}

/** What an account needs before its sessions can reach a model. */
export function AccountAdvice({ account, isExpired, onLogIn }: AdviceProps) {
  const resource = useAccountStatus(account);
  const status = resource.data.value;
  const action = useAction();

  async function copy() {
    await request("POST", "/accounts/{id}/copy-shell-variables", { path: { id: account.id } });
    await Promise.all([accounts.refresh(), resource.refresh()]);
  }

  if (status?.stray_variables.length && !isExpired) {
    const copyButton = isAdmin && (
      <Button busy={action.busy} onClick={() => action.run(copy)}>
        Copy to account
      </Button>
    );
    return (
      <Notice tone="warning" actions={copyButton}>
        <p>
          {account.host_name ? `The shell on ${account.host_name}` : "The server's shell"} sets{" "}
          <code>{status.stray_variables.join(", ")}</code>. Sessions use only what their account
          has, and <strong>{account.name}</strong> does not have that.
          {!isAdmin && " An admin can copy it over."}
        </p>
        {action.error && <p role="alert">{action.error.message}</p>}
      </Notice>
    );
  }
  if (status?.logged_in === false || isExpired) {
    return (
      <Notice tone="info" actions={onLogIn && <Button onClick={onLogIn}>Log in</Button>}>
        The account <strong>{account.name}</strong> is not logged in.
        {!onLogIn && " Log in on the Accounts page, or in the session when Claude Code asks."}
      </Notice>
    );
  }
  return null;
}
