import { Select } from "../ui/Field";
import "../ui/tile.css";
import type { ComponentChildren } from "preact";
import { useFilters } from "../history/filters";
import { projects } from "../state/collections";

/** A search box and a choice of project if there are several, kept in the address as `q` and `project`. */
export function ProjectFilter(props: { label: string; children?: ComponentChildren }) {
  const { get, set } = useFilters();
  const known = projects.data.value ?? [];
  return (
    <div class="gallery-filters">
      <div class="field">
        <input
          type="search"
          aria-label={props.label}
          placeholder={props.label}
          autocapitalize="off"
          value={get("q")}
          onInput={(event) => set({ q: event.currentTarget.value })}
        />
      </div>
      {(known.length > 1 || get("project")) && (
        <Select
          label="Project"
          value={get("project")}
          options={[{ id: "", name: "All projects" }, ...known]}
          onValue={(project) => set({ project })}
        />
      )}
      {props.children}
    </div>
  );
}

/** Those of the page's filters that are filled in, as a list's query. */
export function useFilledFilters<Name extends string>(names: Name[]) {
  const { get } = useFilters();
  const filled = names.filter(get).map((name) => [name, get(name)]);
  const query: { [Filter in Name]?: string } = Object.fromEntries(filled);
  return { query, isFiltered: filled.length > 0 };
}
