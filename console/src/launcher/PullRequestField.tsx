import { useEffect, useState } from "preact/hooks";
import { type ApiError, read } from "../api/client";
import type { Schemas } from "../api/types";
import { CheckField, TextField } from "../ui/Field";
import { ErrorNotice, Notice } from "../ui/Notice";
import { numberOf, type Start } from "./start";

const LOOK_UP_DELAY_MS = 400;

type Found = Schemas["FoundPullRequest"];

function usePullRequest(project_id: number, number?: number, failure?: ApiError) {
  const [result, setResult] = useState<{ found?: Found; error?: ApiError }>({});
  useEffect(() => {
    setResult({});
    if (!number) return;
    let current = true;
    const timer = setTimeout(() => {
      read("/projects/{project_id}/pull-requests/{number}", { path: { project_id, number } }).then(
        (found) => current && setResult({ found }),
        (error) => current && setResult({ error }),
      );
    }, LOOK_UP_DELAY_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [project_id, number, failure]);
  return result;
}

/** What is found appears below the field, where it may be out of sight. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "center" });
}

interface PullRequestFieldProps {
  projectId: number;
  start: Start;
  failure?: ApiError;
  onChange(start: Start): void;
}

export function PullRequestField({ projectId, start, failure, onChange }: PullRequestFieldProps) {
  const number = numberOf(start.pullRequest);
  const { found, error } = usePullRequest(projectId, number, failure);
  return (
    <>
      <TextField
        label="Number or address"
        value={start.pullRequest}
        placeholder="42"
        required
        pattern={number ? ".*" : "(?!)"} // the second matches nothing, so the form is not sent
        title="A pull request's number or address"
        hint={number && !found && !error ? "Looking it up…" : undefined}
        onValue={(pullRequest) => onChange({ ...start, pullRequest, confirm: "" })}
      />
      <ErrorNotice error={error} />
      {found && (
        <div class="launcher-pull" ref={reveal}>
          <Summary found={found} />
          {found.is_from_fork && (
            <Notice tone="warning">
              <strong>It comes from a fork</strong>
              <p>
                Its hooks, settings and set-up will run on this machine without asking. It gets no
                copy of your ignored files.
              </p>
              <CheckField
                label={
                  <>
                    I have read commit <code title={found.commit}>{found.commit.slice(0, 12)}</code>
                  </>
                }
                checked={start.confirm === found.commit}
                onValue={(isRead) => onChange({ ...start, confirm: isRead ? found.commit : "" })}
              />
            </Notice>
          )}
        </div>
      )}
    </>
  );
}

function Summary({ found }: { found: Found }) {
  const name = `#${found.number} ${found.title}`;
  const facts = [
    found.author && `by ${found.author}`,
    found.branch && `from ${found.branch}`,
    found.base && `into ${found.base}`,
    `at ${found.commit.slice(0, 8)}`,
  ];
  return (
    <p>
      {/^https?:\/\//.test(found.url) ? (
        <a href={found.url} target="_blank" rel="noreferrer">
          {name}
        </a>
      ) : (
        <strong>{name}</strong>
      )}{" "}
      {found.state && found.state !== "open" && <span class="badge warning">{found.state}</span>}{" "}
      <small>{facts.filter(Boolean).join(" ")}</small>
    </p>
  );
}
