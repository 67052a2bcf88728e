import type { Session } from "../api/types";
import { agentName } from "../session/state";
import { remembered } from "../state/remembered";
import { Select } from "../ui/Field";

interface Facet {
  key: string;
  label: string;
  all: string;
  of(session: Session): { id: string; name: string };
}

const FACETS: Facet[] = [
  {
    key: "project",
    label: "Project",
    all: "All projects",
    of: (session) => ({ id: String(session.project_id), name: session.project_name }),
  },
  {
    key: "persona",
    label: "Persona",
    all: "All personas",
    of: (session) => ({ id: agentName(session), name: agentName(session) }),
  },
  {
    key: "owner",
    label: "Owner",
    all: "All owners",
    of: ({ owner }) => ({ id: `@${owner ?? ""}`, name: owner ?? "No owner" }),
  },
];

/** The chosen option of each facet. It has its name too, since its last session may go. */
type Chosen = Record<string, { id: string; name: string } | undefined>;

export const filters = remembered<Chosen>("wall-filters.v1", (stored) => {
  const options = FACETS.map(({ key }) => [key, Object(stored[key])]);
  return Object.fromEntries(options.filter(([, { id }]) => typeof id === "string"));
});

export function passesFilters(session: Session): boolean {
  return FACETS.every(({ key, of }) =>
    [undefined, of(session).id].includes(filters.value[key]?.id),
  );
}

export function Filters({ sessions }: { sessions: Session[] }) {
  return (
    <div class="wall-filters">
      {FACETS.map(({ key, label, all, of }) => {
        const chosen = filters.value[key];
        const found = [...(chosen ? [chosen] : []), ...sessions.map(of)];
        const options = new Map(found.map((option) => [option.id, option]));
        if (options.size < 2 && !chosen) return null;
        const sorted = [...options.values()].sort((left, right) =>
          left.name.localeCompare(right.name),
        );
        return (
          <Select
            key={key}
            label={`Filter by ${label.toLowerCase()}`}
            value={chosen?.id ?? ""}
            options={[{ id: "", name: all }, ...sorted]}
            onValue={(id) => {
              filters.value = { ...filters.value, [key]: options.get(id) };
            }}
          />
        );
      })}
    </div>
  );
}
