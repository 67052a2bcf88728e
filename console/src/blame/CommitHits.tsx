import { useRead } from "../state/resource";
import { ErrorNotice, Notice } from "../ui/Notice";
import { CommitLine, Credit } from "./Credit";

export const isCommitHash = (text: string) => /^[0-9a-f]{7,64}$/i.test(text);

/** The sessions behind the commit whose hash was searched for. */
export function CommitHits({ hash }: { hash: string }) {
  const { data, error } = useRead("/blame/commits", { query: { hash } });
  if (!data.value) return <ErrorNotice error={error.value} />;
  const { results, unreachable } = data.value;
  return (
    <>
      {results.map((found) => (
        <section key={found.commit} class="blame-hit" aria-label={`Commit ${found.commit}`}>
          <CommitLine {...found} by={[found.git_author, found.project_name]} />
          {found.detail && <p>{found.detail}</p>}
          {found.sessions.map((credit, index) => (
            <Credit key={index} credit={credit} />
          ))}
        </section>
      ))}
      {unreachable.length > 0 && (
        <Notice tone="warning">
          The commit could not be looked for in {unreachable.join(", ")}, whose host is offline.
        </Notice>
      )}
      {results.length + unreachable.length === 0 && (
        <p class="blame-note">Commander has no record of a commit with this hash.</p>
      )}
    </>
  );
}
