import { Plug, Users } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Schemas } from "../api/types";
import { isAdmin } from "../bootstrap";
import { useAction } from "../state/action";
import { connectables } from "../state/collections";
import { Button } from "../ui/Button";
import { formatMoment } from "../ui/Elapsed";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty, Page, Row } from "../ui/Page";
import { DisconnectDialog, PasteDialog } from "./ConnectionDialogs";

type Server = Schemas["Connectable"];

export function ConnectionsPage() {
  const servers = connectables.data.value;
  return (
    <Page
      title="Connections"
      lead="Sign in to MCP servers. Your agents use your own connection, or else the shared one."
    >
      <ErrorNotice error={connectables.error.value} />
      {servers?.length === 0 && (
        <Empty icon={Plug}>
          No MCP server signs in through the browser. An admin can add one under MCP servers.
        </Empty>
      )}
      {servers?.map((server) => (
        <ul class="rows" key={server.server_id} aria-label={server.name}>
          <ConnectionRow server={server} isShared={false} />
          {(isAdmin || server.shared) && <ConnectionRow server={server} isShared />}
        </ul>
      ))}
    </Page>
  );
}

function ConnectionRow({ server, isShared }: { server: Server; isShared: boolean }) {
  const connection = isShared ? server.shared : server.own;
  const action = useAction();
  const [pasteFrom, setPasteFrom] = useState("");
  const [isLeaving, setLeaving] = useState(false);
  const isExpired = Boolean(connection?.expired_because);

  const connect = () =>
    action.run(async () => {
      const body = { server_id: server.server_id, is_shared: isShared };
      const { url, needs_paste } = await request("POST", "/mcp/sign-ins", { body });
      if (needs_paste) setPasteFrom(url);
      else location.assign(url);
    });

  const title = (
    <>
      {isShared ? "Shared with everyone" : server.name}
      {connection && (
        <span class={`badge ${isExpired ? "warning" : "success"}`}>
          {isExpired ? "Expired" : "Connected"}
        </span>
      )}
    </>
  );
  const actions = (isAdmin || !isShared) && (
    <>
      {connection && <Button onClick={() => setLeaving(true)}>Disconnect</Button>}
      <Button
        variant={isExpired || !(connection || isShared) ? "primary" : undefined}
        busy={action.busy}
        disabled={Boolean(server.obstacle)}
        onClick={connect}
      >
        {connection ? "Connect again" : isShared ? "Connect for everyone" : "Connect"}
      </Button>
    </>
  );
  return (
    <Row
      icon={isShared ? Users : Plug}
      title={title}
      detail={describe(server, isShared)}
      actions={actions}
    >
      {server.obstacle && !isShared && (
        <Notice tone="warning">It cannot be connected: {server.obstacle}.</Notice>
      )}
      {isExpired && (
        <Notice tone="warning">
          Agents that call its tools wait until it is connected again. {connection?.expired_because}
        </Notice>
      )}
      <ErrorNotice error={action.error} />
      {pasteFrom && (
        <PasteDialog server={server} url={pasteFrom} onClose={() => setPasteFrom("")} />
      )}
      {isLeaving && connection && (
        <DisconnectDialog
          server={server}
          connection={connection}
          onClose={() => setLeaving(false)}
        />
      )}
    </Row>
  );
}

function describe(server: Server, isShared: boolean): string {
  const connection = isShared ? server.shared : server.own;
  const facts = [!isShared && server.endpoint];
  if (connection) {
    const who = isShared ? connection.connected_by : "you";
    facts.push(`Signed in by ${who}, ${formatMoment(connection.connected_at)}`);
    facts.push(connection.scope && `Scopes: ${connection.scope}`);
  } else if (isShared) {
    facts.push("For people with no connection of their own, and sessions with no owner");
  } else if (!server.signs_in) {
    facts.push("Once you connect, every agent needs a connection to use it");
  } else {
    facts.push(
      server.shared ? "Your agents use the shared connection" : "Your agents start without it",
    );
  }
  return facts.filter(Boolean).join(" · ");
}
