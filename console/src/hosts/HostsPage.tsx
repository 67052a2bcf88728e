import "./hosts.css";
import { Plus, Server } from "lucide-preact";
import { isAdmin, serverPath } from "../bootstrap";
import { hosts } from "../state/collections";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { HostRow } from "./HostRow";
import { addedHosts } from "./hosts";

export function HostsPage() {
  const pooled = (hosts.data.value ?? []).filter(({ pool_id }) => pool_id !== null);
  const addLink = isAdmin && (
    <a class="button primary" href={serverPath("/admin/core/host/add/")}>
      <Plus /> Add host
    </a>
  );

  return (
    <Page
      title="Hosts"
      lead="Other machines that run agents. Each has its own projects and accounts."
      actions={addLink}
    >
      <ErrorNotice error={hosts.error.value} />
      {hosts.data.value?.length === 0 && (
        <Empty icon={Server}>No hosts. Every agent runs on this server.</Empty>
      )}
      <ul class="rows">
        {addedHosts.value.map((host) => (
          <HostRow key={host.id} host={host} />
        ))}
      </ul>
      {pooled.length > 0 && (
        <section>
          <h2>Made by pools</h2>
          <ul class="rows">
            {pooled.map((host) => (
              <HostRow key={host.id} host={host} />
            ))}
          </ul>
        </section>
      )}
    </Page>
  );
}
