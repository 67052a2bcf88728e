import "./commits.css";
import { ChevronDown, ChevronUp, GitCommitHorizontal, GitMerge, Pencil } from "lucide-preact";
import type { ApiError } from "../api/client";
import { IconButton } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { plural } from "../ui/words";
import type { View } from "./reader";
import type { Checkout, Commit, Commits } from "./types";

interface CommitsProps {
  commits?: Commits;
  show(view: string): void;
}

/** The branch's own commits, newest first, under whatever is not committed yet. */
export function CommitList(props: CommitsProps & { checkout: Checkout; error?: ApiError }) {
  const { commits, checkout, error, show } = props;
  if (!commits) return <ErrorNotice error={error} />;
  if (!commits.results.length && !checkout.uncommitted_count) {
    return <Empty icon={GitCommitHorizontal}>There are no commits of this work to show.</Empty>;
  }
  return (
    <ol class="review-commits" aria-label="Commits">
      {checkout.uncommitted_count > 0 && (
        <li>
          <button type="button" onClick={() => show("uncommitted")}>
            <Pencil />
            <strong>Not committed yet</strong>
            <small>{plural(checkout.uncommitted_count, "file")}</small>
          </button>
        </li>
      )}
      {commits.results.map((commit) => (
        <li key={commit.id}>
          <button type="button" onClick={() => show(commit.id)}>
            <CommitFacts commit={commit} />
          </button>
        </li>
      ))}
      {commits.omitted > 0 && (
        <li class="review-note">{plural(commits.omitted, "older commit")}</li>
      )}
    </ol>
  );
}

function CommitFacts({ commit }: { commit: Commit }) {
  return (
    <>
      {commit.is_merge ? <GitMerge /> : <GitCommitHorizontal />}
      <strong>
        <bdi>{commit.subject || "No message"}</bdi>
      </strong>
      <small>
        <span class="mono">{commit.id.slice(0, 7)}</span> · <bdi>{commit.author}</bdi> ·{" "}
        <Elapsed since={commit.committed_at} />
        {commit.session_ids.length > 0 && ` · session ${commit.session_ids.join(", ")}`}
      </small>
    </>
  );
}

/** Names the commit whose diff is shown, and steps to its neighbours. */
export function CommitHeading({ view, commits, show }: CommitsProps & { view: View }) {
  if (view.kind !== "commit" && view.kind !== "uncommitted") return null;
  const listed = commits?.results ?? [];
  const at = view.kind === "commit" ? listed.findIndex(({ id }) => id.startsWith(view.commit)) : -1;
  const [newer, commit, older] = [listed[at - 1], listed[at], listed[at + 1]];
  return (
    <div class="review-commit">
      <p>
        {commit && <CommitFacts commit={commit} />}
        {view.kind === "uncommitted" && (
          <>
            <Pencil />
            <strong>Not committed yet</strong>
          </>
        )}
        {view.kind === "commit" && !commit && (
          <>
            <GitCommitHorizontal />
            <strong class="mono">{view.commit.slice(0, 7)}</strong>
            {commits && <small>It is not among this branch's commits.</small>}
          </>
        )}
      </p>
      <IconButton
        icon={ChevronUp}
        label="Newer commit"
        disabled={!newer}
        onClick={() => newer && show(newer.id)}
      />
      <IconButton
        icon={ChevronDown}
        label="Older commit"
        disabled={!older}
        onClick={() => older && show(older.id)}
      />
    </div>
  );
}
