import { Select } from "../ui/Field";
import "../ui/tile.css";
import type { ComponentChildren } from "preact";
import { useFilters } from "../history/filters";
import { projects } from "../state/collections";

/** A search box and a choice of project, kept in the address as `q` and `project`. */
export function ProjectFilter(props: { label: string; children?: ComponentChildren }) {
  const { get, set } = useFilters();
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
      <Select
        label="Project"
        value={get("project")}
        options={[{ id: "", name: "All projects" }, ...(projects.data.value ?? [])]}
        onValue={(project) => set({ project })}
      />
      {props.children}
    </div>
  );
}

/** A list's address, with those of the page's filters that are filled in. */
export function useFilteredPath(path: string, names: string[], fixed: Record<string, string> = {}) {
  const { get } = useFilters();
  const filled = names.filter(get).map((name) => [name, get(name)]);
  const query = new URLSearchParams([...filled, ...Object.entries(fixed)]);
  return { path: `${path}?${query}`, isFiltered: filled.length > 0 };
}
