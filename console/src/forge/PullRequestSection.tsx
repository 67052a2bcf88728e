import "./forge.css";
import { ExternalLink, GitPullRequestArrow, RefreshCw, Send, Upload } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { read, request } from "../api/client";
import { useAction } from "../state/action";
import { useResource } from "../state/resource";
import { Button, IconButton } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { PanelSection } from "../work/PanelSection";
import { type Worktree, worktrees } from "../work/store";
import { Feedback, Outlink } from "./Feedback";
import { OpenDialog } from "./OpenDialog";
import { standingOf } from "./PullRequestChip";
import { SendDialog } from "./SendDialog";
import type { PullRequest, PullRequestDraft } from "./types";

/** A worktree's pull request, or the way to open one. It is left out where there is no forge. */
export function PullRequestSection({ worktree }: { worktree: Worktree }) {
  const pull = worktree.pull_request;
  const path = { worktree_id: worktree.id };
  const isOpen = pull?.state === "open";
  const [dialog, setDialog] = useState<"open" | "send">();
  const [refreshing, pushing] = [useAction(), useAction()];
  const draft = useResource(path, () =>
    read("/worktrees/{worktree_id}/pull-request/draft", { path }),
  );
  const detail = useResource(
    [path, pull?.number],
    async () => (pull ? read("/worktrees/{worktree_id}/pull-request", { path }) : undefined),
    ["review"],
  ).data.value;
  const proposed = draft.data.value;

  const refresh = () =>
    refreshing.run(async () => {
      await request("POST", "/worktrees/{worktree_id}/pull-request/refresh", { path });
      await worktrees.refresh();
    });
  const push = () =>
    pushing.run(async () => {
      const body = { commit: worktree.head };
      await request("POST", "/worktrees/{worktree_id}/pull-request/push", { path, body });
      await worktrees.refresh();
    });
  useEffect(() => void refresh(), [worktree.id]);
  useEffect(() => void draft.refresh(), [worktree.head, worktree.branch]);

  if (!pull && !proposed?.forge && !proposed?.link) return null;
  const canOpen = !isOpen && worktree.state !== "landed" && proposed?.has_commits;
  const problem = pull ? pull.problem : refreshing.error?.message;
  const actions = (
    <>
      {isOpen && worktree.head && pull.head_commit && worktree.head !== pull.head_commit && (
        <Button icon={Upload} busy={pushing.busy} onClick={push}>
          Push
        </Button>
      )}
      {isOpen && detail && detail.unsent > 0 && (
        <Button icon={Send} onClick={() => setDialog("send")}>
          Send {detail.unsent} to the agent
        </Button>
      )}
      {canOpen && proposed.forge && (
        <Button
          icon={GitPullRequestArrow}
          onClick={() => draft.refresh().then(() => setDialog("open"))}
        >
          Open pull request
        </Button>
      )}
      {canOpen && !proposed.forge && proposed.link && (
        <a class="button" href={proposed.link} target="_blank" rel="noreferrer">
          <ExternalLink /> Open pull request
        </a>
      )}
      {pull && (
        <IconButton
          label="Read the pull request again"
          icon={RefreshCw}
          busy={refreshing.busy}
          onClick={refresh}
        />
      )}
    </>
  );

  return (
    <PanelSection
      title="Pull request"
      summary={pull ? <Heading pull={pull} /> : withoutOne(worktree, proposed)}
      actions={actions}
    >
      {problem && <Notice tone="warning">{problem}</Notice>}
      <ErrorNotice error={pushing.error} />
      {isOpen && detail && <Feedback pull={detail} />}
      {dialog === "open" && proposed && (
        <OpenDialog worktree={worktree} proposed={proposed} onClose={() => setDialog(undefined)} />
      )}
      {dialog === "send" && detail && (
        <SendDialog worktreeId={worktree.id} pull={detail} onClose={() => setDialog(undefined)} />
      )}
    </PanelSection>
  );
}

function withoutOne(worktree: Worktree, proposed?: PullRequestDraft): string {
  if (worktree.state === "landed") return "None";
  if (!proposed?.forge) return "Not followed here";
  return proposed.has_commits ? "None yet" : "None yet. It needs a commit.";
}

function Heading({ pull }: { pull: PullRequest }) {
  const { words, tone } = standingOf(pull);
  return (
    <span class="forge-heading">
      <Outlink href={pull.url}>
        #{pull.number} {pull.title}
      </Outlink>{" "}
      <span class={`badge ${tone}`}>{words}</span>
    </span>
  );
}
