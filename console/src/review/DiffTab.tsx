import { plural } from "../ui/words";
import "./review.css";
import {
  ArrowUp,
  FileDiff as DiffIcon,
  GitCommitHorizontal,
  GitPullRequestArrow,
  RefreshCw,
  Send,
  X,
} from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { read, request } from "../api/client";
import type { Session } from "../api/types";
import { isShell } from "../session/state";
import { useAction } from "../state/action";
import { useDraft } from "../state/drafts";
import { useResource } from "../state/resource";
import { Button, IconButton } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { CommitDialog } from "./CommitDialog";
import { Counts } from "./DiffRows";
import { DiffView } from "./DiffView";
import { Drafts } from "./drafts";
import { SendDialog } from "./ReviewDialogs";
import { parseFile } from "./rows";

const WHILE_WORKING_MS = 5000;

export function DiffTab({ session }: { session: Session }) {
  const [drafts] = useState(() => new Drafts(session.id));
  const [dialog, setDialog] = useState<"send" | "commit">();
  const { data, error, refresh } = useResource(session.id, () => load(session.id), ["review"]);
  const { value: message, set: setMessage } = useDraft(`commit.${session.id}`, "");
  const [hooksDidChange, setHooksDidChange] = useState(false);
  const pushing = useAction();
  const [seenError, setSeenError] = useState<unknown>();
  const { diff, checkout } = data.value ?? {};
  const files = useMemo(
    () => diff?.results.map(parseFile) ?? [],
    [useMemo(() => JSON.stringify(diff), [diff])],
  );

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
  }, [session.activity]);

  if (error.value && (!diff || error.value.code !== "offline")) {
    return error.value.details.output ? (
      <ErrorNotice error={error.value} />
    ) : (
      <Empty icon={DiffIcon}>{error.value.message}</Empty>
    );
  }
  if (!diff || !checkout) return <Empty icon={DiffIcon}>Comparing…</Empty>;

  const sum = (name: "additions" | "deletions") =>
    files.reduce((total, file) => total + file[name], 0);
  const written = drafts.written.length;
  const close = () => setDialog(undefined);
  const push = () =>
    pushing.run(() =>
      request("POST", "/sessions/{session_id}/push", {
        path: { session_id: session.id },
        body: { head: checkout.head },
      }).finally(refresh),
    );
  return (
    <div class="review">
      <div class="review-bar">
        <p>
          <strong>{plural(files.length + diff.omitted, "file")}</strong>
          <Counts additions={sum("additions")} deletions={sum("deletions")} />
          <span
            class="truncate wide-only"
            title="The branch, and the commit that the work began from"
          >
            <bdi class="mono">{checkout.branch ?? "no branch"}</bdi>
            {diff.base && (
              <>
                {" "}
                since <span class="mono">{diff.base.slice(0, 7)}</span>
              </>
            )}
          </span>
        </p>
        <div class="actions">
          <IconButton icon={RefreshCw} label="Refresh" onClick={refresh} />
          {checkout.uncommitted_count > 0 && (
            <Button icon={GitCommitHorizontal} onClick={() => setDialog("commit")}>
              Commit
            </Button>
          )}
          {checkout.remote && checkout.unpushed_count > 0 && (
            <Button
              icon={ArrowUp}
              busy={pushing.busy}
              title={`To ${checkout.remote}`}
              onClick={push}
            >
              <span>
                Push <span class="wide-only">{plural(checkout.unpushed_count, "commit")}</span>
              </span>
            </Button>
          )}
          {checkout.pull_request_url && (
            <a class="button" href={checkout.pull_request_url} target="_blank" rel="noreferrer">
              <GitPullRequestArrow /> Open pull request
            </a>
          )}
          {written > 0 && !isShell(session) && (
            <Button variant="primary" icon={Send} onClick={() => setDialog("send")}>
              <span>
                Send {written}{" "}
                <span class="wide-only">{written === 1 ? "comment" : "comments"}</span>
              </span>
            </Button>
          )}
        </div>
      </div>
      {pushing.error && pushing.error !== seenError && (
        <div class="review-failure">
          <ErrorNotice error={pushing.error} />
          <IconButton icon={X} label="Dismiss" onClick={() => setSeenError(pushing.error)} />
        </div>
      )}
      {diff.omitted > 0 && (
        <Notice tone="warning">
          {plural(diff.omitted, "more file")} changed. If they are generated, add them to
          .gitignore.
        </Notice>
      )}
      {files.length ? (
        <DiffView files={files} drafts={drafts} />
      ) : (
        <Empty icon={DiffIcon}>Nothing has changed since launch.</Empty>
      )}
      {dialog === "send" && <SendDialog {...{ session, drafts, files }} onClose={close} />}
      {dialog === "commit" && (
        <CommitDialog
          {...{ session, checkout, message, hooksDidChange, refresh }}
          onMessage={setMessage}
          onHooksDidChange={() => setHooksDidChange(true)}
          onClose={close}
        />
      )}
    </div>
  );
}

async function load(sessionId: number) {
  const path = { session_id: sessionId };
  // In this order, a file that changes between the two requests cannot be committed unseen.
  const checkout = await read("/sessions/{session_id}/checkout", { path });
  return { checkout, diff: await read("/sessions/{session_id}/diff", { path }) };
}
