import { Container, Download, Ellipsis, Pencil, Server, Trash2, Unplug } from "lucide-preact";
import { useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import { request } from "../api/client";
import type { Host } from "../api/types";
import { isAdmin, serverPath } from "../bootstrap";
import { isRunning } from "../session/state";
import { useAction } from "../state/action";
import { accounts, hosts, pools, projects, sessions } from "../state/collections";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Row } from "../ui/Page";
import { plural } from "../ui/words";
import { HostChecks } from "./HostChecks";
import { LoseDialog, RemoveDialog } from "./HostDialogs";

const DIALOGS = { lose: LoseDialog, remove: RemoveDialog };
const STATES = {
  online: { label: "Online", tone: "success" },
  offline: { label: "Offline", tone: "warning" },
  lost: { label: "Lost", tone: "error" },
};

export function HostRow({ host }: { host: Host }) {
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const [params] = useSearchParams();
  // Each press of Check counts, so that the next one checks afresh.
  const [checks, setChecks] = useState(Number(params.get("check") === String(host.id)));
  const installing = useAction();
  const retrying = useAction();
  const OpenDialog = dialog && DIALOGS[dialog];
  const path = { id: host.id };
  const isPooled = host.pool_id !== null;
  const running = (sessions.data.value ?? []).filter(
    (session) => session.host_id === host.id && isRunning(session),
  );

  const retry = () => request("POST", "/hosts/{id}/retry", { path }).then(hosts.refresh);
  async function install() {
    await request("POST", "/hosts/{id}/install", { path });
    setChecks(checks + 1);
  }

  const { label, tone } = STATES[host.state];
  const isOnItsWay = isPooled && host.state === "lost"; // its container is being made or destroyed
  const title = (
    <>
      {host.name}
      <span class={`badge ${isOnItsWay ? "" : tone}`}>{isOnItsWay ? "Not running" : label}</span>
      {running.length > 0 && <span class="badge">{plural(running.length, "session")}</span>}
    </>
  );
  const items = [
    !isPooled && {
      label: "Edit, and grant secrets",
      icon: Pencil,
      run: () => location.assign(serverPath(`/admin/core/host/${host.id}/change/`)),
    },
    { label: "Install again", icon: Download, run: () => installing.run(install) },
    host.state === "offline" && {
      label: "Declare lost",
      icon: Unplug,
      danger: true,
      run: () => setDialog("lose"),
    },
    !isPooled && { label: "Remove", icon: Trash2, danger: true, run: () => setDialog("remove") },
  ];
  const actions = isAdmin && (
    <>
      <Menu label={`More for ${host.name}`} icon={Ellipsis} items={items} />
      {host.state === "online" ? (
        <Button onClick={() => setChecks(checks + 1)}>Check</Button>
      ) : (
        <Button busy={retrying.busy} onClick={() => retrying.run(retry)}>
          {host.state === "lost" ? "Connect again" : "Try now"}
        </Button>
      )}
    </>
  );

  return (
    <Row
      icon={isPooled ? Container : Server}
      title={title}
      detail={<Facts host={host} />}
      actions={actions}
    >
      {host.state === "offline" && (
        <Notice tone={host.problem ? "warning" : "info"}>{host.problem || "Connecting…"}</Notice>
      )}
      {isOnItsWay && host.problem && <Notice tone="info">{host.problem}</Notice>}
      {installing.busy && <Notice tone="info">Copying Commander's code there…</Notice>}
      <ErrorNotice error={installing.error ?? retrying.error} />
      {isAdmin && checks > 0 && host.state === "online" && <HostChecks key={checks} host={host} />}
      {OpenDialog && <OpenDialog {...{ host, running }} onClose={() => setDialog(undefined)} />}
    </Row>
  );
}

function Facts({ host }: { host: Host }) {
  if (host.pool_id !== null) {
    return <>In the pool {pools.data.value?.find(({ id }) => id === host.pool_id)?.name}</>;
  }
  const count = (rows: { host_id?: number | null }[] = []) =>
    rows.filter(({ host_id }) => host_id === host.id).length;
  const granted = [
    ...(host.vault_entries ?? []),
    ...(host.integrations ?? []),
    ...(host.mcp_servers ?? []),
  ];
  const facts = [
    plural(count(projects.data.value), "project"),
    plural(count(accounts.data.value), "account"),
    isAdmin && (granted.length ? `granted ${granted.join(", ")}` : "granted no secret"),
  ];
  return (
    <>
      {isAdmin && <code class="host-command">{[host.command].flat().join(" ")}</code>}
      {facts.filter(Boolean).join(" · ")}
    </>
  );
}
