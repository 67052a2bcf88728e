import { CircleAlert, CircleCheck, LoaderCircle, TriangleAlert } from "lucide-preact";
import type { Host } from "../api/types";
import { useList } from "../state/resource";
import { ErrorNotice } from "../ui/Notice";

const ICONS = { ok: CircleCheck, warning: TriangleAlert, failed: CircleAlert };

/** What `commander doctor` would say of the host. */
export function HostChecks({ host }: { host: Host }) {
  const { data, error } = useList("/hosts/{id}/checks", { path: { id: host.id } }, ["accounts"]);
  if (error.value) return <ErrorNotice error={error.value} />;
  if (!data.value) {
    return (
      <p class="host-checking" role="status">
        <LoaderCircle class="spin" /> Checking…
      </p>
    );
  }
  return (
    <ul class="host-checks" aria-label={`Checks of ${host.name}`}>
      {data.value.map(({ check, state, detail, remedy }) => {
        const Icon = ICONS[state as keyof typeof ICONS];
        return (
          <li key={check + detail} data-state={state}>
            <Icon role="img" aria-label={state} />
            <strong>{check}</strong>
            <div>
              {detail}
              {remedy && <small>{remedy}</small>}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
