import "./review.css";
import { FileDiff as DiffIcon, X } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import type { Session } from "../api/types";
import { DiffBlame } from "../blame/BlameDialog";
import { useAction } from "../state/action";
import { useRead, useResource } from "../state/resource";
import { IconButton } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { plural } from "../ui/words";
import { useWorktreeOf } from "../work/store";
import { CommitHeading, CommitList } from "./Commits";
import { DiffActions } from "./DiffActions";
import { DiffOptions } from "./DiffOptions";
import { Counts } from "./DiffRows";
import { DiffView } from "./DiffView";
import { Drafts } from "./drafts";
import { parseView, Reader, type Shown, type View } from "./reader";
import { type ParsedFile, parseFile } from "./rows";
import type { Checkout } from "./types";

const WHILE_WORKING_MS = 5000;

export function DiffTab({ session }: { session: Session }) {
  const [drafts] = useState(() => new Drafts(session.id));
  const [reader] = useState(() => new Reader(session.id));
  const asked = useSearchParams()[0].get("view");
  reader.view = parseView(asked);
  const { data, error, refresh } = useResource(session.id, reader.load, ["commits"]);
  // Only news of its own worktree is worth running git for.
  const own = useWorktreeOf(session);
  const news = [own?.branch, own?.head, own?.behind, own?.files, own?.additions, own?.deletions];

  useEffect(() => drafts.follow(), []);
  useEffect(() => {
    // Lines must not move under a comment that is being written.
    const catchUp = () => !document.hidden && !drafts.editing.peek() && refresh();
    const timer =
      session.activity === "working" ? setInterval(catchUp, WHILE_WORKING_MS) : undefined;
    if (data.peek()) catchUp();
    addEventListener("focus", catchUp);
    return () => {
      clearInterval(timer);
      removeEventListener("focus", catchUp);
    };
  }, [session.activity, session.status, ...news]);
  useEffect(() => {
    if (drafts.editing.peek()) drafts.edit();
    refresh();
  }, [asked]);

  if (error.value && (!data.value || error.value.code !== "offline")) {
    return error.value.details.output ? (
      <ErrorNotice error={error.value} />
    ) : (
      <Empty icon={DiffIcon}>{error.value.message}</Empty>
    );
  }
  if (!data.value) return <Empty icon={DiffIcon}>Comparing…</Empty>;
  return <Review {...{ session, drafts, reader, refresh }} {...data.value} />;
}

interface ReviewProps extends Shown {
  session: Session;
  drafts: Drafts;
  reader: Reader;
  refresh(): Promise<void>;
}

function Review({ session, drafts, reader, refresh, view, checkout, diff, problem }: ReviewProps) {
  const [, setParams] = useSearchParams();
  const show = (name: string) => setParams({ tab: "diff", ...(name && { view: name }) });
  const pushing = useAction();
  const [seenError, setSeenError] = useState<unknown>();
  const files = useMemo(
    () => diff.results.map(parseFile),
    [useMemo(() => JSON.stringify(diff), [diff])],
  );
  const start = view.kind === "all" || view.kind === "commits" ? diff.base : "";
  const listing = useRead("/sessions/{session_id}/commits", { path: { session_id: session.id } });
  useEffect(() => {
    if (listing.data.peek()) listing.refresh();
  }, [checkout.head, checkout.branch, start]);
  const commits = listing.data.value;

  function body() {
    if (view.kind === "commits") {
      return <CommitList {...{ commits, checkout, show }} error={listing.error.value} />;
    }
    if (!files.length) return <Empty icon={DiffIcon}>{problem ?? nothingIn(view, checkout)}</Empty>;
    return <DiffView key={JSON.stringify(view)} {...{ files, drafts, reader }} />;
  }

  return (
    <div class="review">
      <div class="review-bar">
        <Summary {...{ files, checkout, view }} base={diff.base} omitted={diff.omitted} />
        <DiffActions {...{ session, checkout, view, drafts, files, pushing, refresh }} />
      </div>
      <DiffOptions {...{ reader, commits, show }} files={view.kind === "commits" ? [] : files} />
      {pushing.error && pushing.error !== seenError && (
        <div class="review-failure">
          <ErrorNotice error={pushing.error} />
          <IconButton icon={X} label="Dismiss" onClick={() => setSeenError(pushing.error)} />
        </div>
      )}
      {checkout.left_branches.map(({ name, commit_count }) => (
        <Notice key={name} tone="warning">
          This worktree has left the branch <bdi class="mono">{name}</bdi>, which has{" "}
          {plural(commit_count, "commit")} that this diff lacks.
        </Notice>
      ))}
      {diff.omitted > 0 && (
        <Notice tone="warning">
          {plural(diff.omitted, "more file")} changed. If they are generated, add them to
          .gitignore.
        </Notice>
      )}
      <CommitHeading {...{ view, commits, show }} />
      {body()}
      <DiffBlame
        sessionId={session.id}
        files={files}
        base={diff.base}
        commit={view.kind === "commit" ? view.commit : undefined}
      />
    </div>
  );
}

function nothingIn(view: View, { base_branch }: Checkout): string {
  if (view.kind === "since") return "Nothing has changed since you last looked.";
  if (view.kind === "commit") return "This commit changes no file here.";
  if (view.kind === "uncommitted") return "Everything is committed.";
  return base_branch
    ? `There is nothing here that ${base_branch} lacks.`
    : "Nothing has changed since launch.";
}

interface SummaryProps {
  files: ParsedFile[];
  checkout: Checkout;
  view: View;
  base: string;
  omitted: number;
}

function Summary({ files, checkout, view, base, omitted }: SummaryProps) {
  const sum = (name: "additions" | "deletions") =>
    files.reduce((total, file) => total + file[name], 0);
  const start = view.kind === "all" || view.kind === "commits" ? base.slice(0, 7) : "";
  return (
    <p>
      <strong>{plural(files.length + omitted, "file")}</strong>
      <Counts additions={sum("additions")} deletions={sum("deletions")} />
      <span class="truncate wide-only" title={start && `The diff starts from commit ${start}`}>
        <bdi class="mono">{checkout.branch ?? "no branch"}</bdi>
        {start && (checkout.base_branch ? " against " : " since ")}
        {start && <bdi class="mono">{checkout.base_branch ?? start}</bdi>}
      </span>
    </p>
  );
}
