import "./history.css";
import type { ComponentChildren } from "preact";
import { useSearchParams } from "wouter-preact";
import { accounts, personas, projects } from "../state/collections";
import { SelectField, TextField } from "../ui/Field";
import { usePaced } from "../usage/paced";

/** The page's filters, kept in its address so that Back and a link bring them back. */
export function useFilters() {
  const [params, setParams] = useSearchParams();

  function set(changes: Record<string, string>) {
    const merged = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
    const filled = Object.entries(merged).filter(([, value]) => value);
    setParams(new URLSearchParams(filled), { replace: true });
  }

  // The API takes moments, and a day is the reader's own.
  const { from, to, ...rest } = Object.fromEntries(params);
  const query = { ...rest, since: midnight(from), until: midnight(to, 1) };
  return { get: (name: string) => params.get(name) ?? "", set, query, params };
}

function midnight(day: string | undefined, daysLater = 0): string {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  // A year is small while it is being typed.
  return moment.getFullYear() > 1970 && moment.getFullYear() < 9999 ? moment.toISOString() : "";
}

export function folderName(path: string): string {
  return path.split("/").at(-1) || path;
}

export function FilterBar({ children }: { children?: ComponentChildren }) {
  const { get, set } = useFilters();
  const folders = usePaced("/transcripts/folders", {}, ["history"]).data.value?.results;
  const payers = accounts.data.value ?? [];
  const known = projects.data.value ?? [];
  // History is older than Commander, so most of its folders are not projects.
  const places = [
    ...known,
    ...(folders ?? [])
      .filter(({ path }) => !known.some((project) => project.path === path))
      .map(({ path }) => ({ id: path, name: `${folderName(path)} (${path})` })),
  ];

  return (
    <div class="filters">
      <SelectField
        label="Project"
        value={get("project") || get("folder")}
        options={[{ id: "", name: "All projects" }, ...places]}
        onValue={(id) =>
          set(/^\d+$/.test(id) ? { project: id, folder: "" } : { project: "", folder: id })
        }
      />
      {(payers.length > 1 || get("account")) && (
        <SelectField
          label="Account"
          value={get("account")}
          options={[{ id: "", name: "All accounts" }, ...payers]}
          onValue={(account) => set({ account })}
        />
      )}
      <SelectField
        label="Persona"
        value={get("persona")}
        options={[{ id: "", name: "All personas" }, ...(personas.data.value ?? [])]}
        onValue={(persona) => set({ persona })}
      />
      <TextField label="From" type="date" value={get("from")} onValue={(from) => set({ from })} />
      <TextField label="To" type="date" value={get("to")} onValue={(to) => set({ to })} />
      {children}
    </div>
  );
}
