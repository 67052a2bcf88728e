import { ArrowUp, GitCommitHorizontal, GitPullRequestArrow, RefreshCw, Send } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { LandButton } from "../landing/LandButton";
import { isShell } from "../session/state";
import type { Action } from "../state/action";
import { useDraft } from "../state/drafts";
import { Button, IconButton } from "../ui/Button";
import { plural } from "../ui/words";
import { useWorktreeOf } from "../work/store";
import { CommitDialog } from "./CommitDialog";
import type { Drafts } from "./drafts";
import { SendDialog } from "./ReviewDialogs";
import type { View } from "./reader";
import type { ParsedFile } from "./rows";
import type { Checkout } from "./types";

interface ActionsProps {
  session: Session;
  checkout: Checkout;
  view: View;
  drafts: Drafts;
  files: ParsedFile[];
  pushing: Action;
  refresh(): Promise<void>;
}

/** The Diff tab's buttons, and the dialogs that they open. */
export function DiffActions(props: ActionsProps) {
  const { session, checkout, view, drafts, files, refresh } = props;
  const [dialog, setDialog] = useState<"send" | "commit">();
  const { value: message, set: setMessage } = useDraft(`commit.${session.id}`, "");
  const [hooksDidChange, setHooksDidChange] = useState(false);
  const worktree = useWorktreeOf(session);
  const pull = worktree?.pull_request;
  const written = drafts.written.length;
  const showsUncommitted = view.kind !== "commit" && view.kind !== "commits";
  const close = () => setDialog(undefined);
  return (
    <>
      <div class="actions">
        <IconButton icon={RefreshCw} label="Refresh" onClick={refresh} />
        {checkout.uncommitted_count > 0 && showsUncommitted && (
          <Button icon={GitCommitHorizontal} onClick={() => setDialog("commit")}>
            Commit
          </Button>
        )}
        <PushButton {...props} />
        {pull?.state === "open" && pull.url && (
          <a class="button" href={pull.url} target="_blank" rel="noreferrer">
            <GitPullRequestArrow /> #{pull.number}
          </a>
        )}
        {pull?.state !== "open" && checkout.pull_request_url && (
          <a class="button" href={checkout.pull_request_url} target="_blank" rel="noreferrer">
            <GitPullRequestArrow /> Open pull request
          </a>
        )}
        {worktree && !written && <LandButton worktree={worktree} seen={checkout.head} />}
        {written > 0 && !isShell(session) && (
          <Button variant="primary" icon={Send} onClick={() => setDialog("send")}>
            <span>
              Send {written} <span class="wide-only">{written === 1 ? "comment" : "comments"}</span>
            </span>
          </Button>
        )}
      </div>
      {dialog === "send" && <SendDialog {...{ session, drafts, files }} onClose={close} />}
      {dialog === "commit" && (
        <CommitDialog
          {...{ session, checkout, message, hooksDidChange, refresh }}
          onMessage={setMessage}
          onHooksDidChange={() => setHooksDidChange(true)}
          onClose={close}
        />
      )}
    </>
  );
}

function PushButton({ session, checkout, pushing, refresh }: ActionsProps) {
  const { remote, head, unpushed_count: unpushed, replaced_count: replaced } = checkout;
  if (!remote || !(unpushed || replaced)) return null;
  const push = () =>
    pushing.run(() =>
      request("POST", "/sessions/{session_id}/push", {
        path: { session_id: session.id },
        body: { head },
      }).finally(refresh),
    );
  const title = replaced
    ? `Replaces ${plural(replaced, "earlier commit")} of this branch on ${remote}, unless somebody else has pushed to it`
    : `To ${remote}`;
  return (
    <Button icon={ArrowUp} busy={pushing.busy} title={title} onClick={push}>
      <span>
        Push {replaced ? "with lease" : <span class="wide-only">{plural(unpushed, "commit")}</span>}
      </span>
    </Button>
  );
}
