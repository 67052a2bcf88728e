import "./consequences.css";
import type { Topic } from "../state/events";
import { useRead } from "../state/resource";
import { Notice } from "../ui/Notice";

/** What can be added to the list while its dialog is open. */
const TOPICS: Topic[] = ["sessions", "prompts", "tasks", "inbox", "library", "review", "artifacts"];

/** The server's list of what goes, breaks or changes when this thing is deleted. */
export function Consequences({ kind, id }: { kind: string; id: number | string }) {
  const { data, error } = useRead("/deletions/{kind}/{id}", { path: { kind, id } }, TOPICS);
  if (!data.value) {
    return error.value ? (
      <Notice tone="warning">What goes with it is not known. {error.value.message}</Notice>
    ) : (
      <p>Checking what goes with it…</p>
    );
  }
  const { in_use, effects } = data.value;
  const headings = [...new Set(effects.map(({ heading }) => heading))];
  return (
    <>
      {in_use && <Notice tone="warning">{in_use}</Notice>}
      {headings.map((heading) => (
        <section key={heading} class="consequences" aria-label={heading}>
          <strong>{heading}</strong>
          <ul>
            {effects
              .filter((effect) => effect.heading === heading)
              .map(({ label, count, names }) => (
                <li key={label}>
                  {label} ({count})
                  {names.map((name, index) => (
                    <bdi key={index}>{name}</bdi>
                  ))}
                  {names.length > 0 && count > names.length && (
                    <bdi>and {count - names.length} more</bdi>
                  )}
                </li>
              ))}
          </ul>
        </section>
      ))}
    </>
  );
}
