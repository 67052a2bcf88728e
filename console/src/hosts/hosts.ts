import { computed } from "@preact/signals";
import type { Account, Host, Session } from "../api/types";
import { isAnothers } from "../bootstrap";
import { accounts, hosts, projects } from "../state/collections";

/** The hosts that an admin has added, which alone can have projects and accounts. */
export const addedHosts = computed(() =>
  (hosts.data.value ?? []).filter(({ pool_id }) => pool_id === null),
);

export function hostById(id?: number | null): Host | undefined {
  return hosts.data.value?.find((host) => host.id === id);
}

/** A viewer cannot read the hosts, but a project carries its host's name. */
export function hostNameOf({ host_id }: Session): string | undefined {
  if (!host_id) return undefined;
  const project = projects.data.value?.find((one) => one.host_id === host_id);
  return project?.host_name ?? hostById(host_id)?.name ?? "A pool's host";
}

/** The name of a project or an account, with its host's if it has one. */
export function nameWithHost({ name, host_name }: { name?: string; host_name: string | null }) {
  return host_name ? `${name} on ${host_name}` : (name ?? "");
}

/** The accounts that this user can launch on. An admin is also told of other people's private ones. */
export function usableAccounts(): Account[] {
  return (accounts.data.value ?? []).filter(({ owner }) => !isAnothers(owner));
}

/** The accounts that a project's sessions can run on, with the one that is used by default first. */
export function accountsFor(projectId: number, { inPool = false } = {}): Account[] {
  const hostId = projects.data.value?.find(({ id }) => id === projectId)?.host_id ?? null;
  const all = usableAccounts();
  const own = all.filter(({ host_id }) => host_id === hostId);
  const rank = (account: Account) => (account.is_own_default ? 0 : account.is_default ? 1 : 2);
  const ordered = own.toSorted((left, right) => rank(left) - rank(right) || left.id - right.id);
  return inPool ? [...ordered, ...all.filter((one) => !own.includes(one))] : ordered;
}

/** The other accounts that a session can move to. */
export function accountsToMoveTo(session: Session): Account[] {
  const inPool = Boolean(hostById(session.host_id)?.pool_id);
  const possible = accountsFor(session.project_id, { inPool });
  return possible.filter(
    ({ name, owner }) => name !== session.account_name && (!owner || owner === session.owner),
  );
}
