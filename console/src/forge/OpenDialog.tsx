import { useState } from "preact/hooks";
import { request } from "../api/client";
import { useDraft } from "../state/drafts";
import { TextAreaField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { toast } from "../ui/Toasts";
import { plural } from "../ui/words";
import { type Worktree, worktrees } from "../work/store";
import type { PullRequestDraft } from "./types";

interface OpenProps {
  worktree: Worktree;
  proposed: PullRequestDraft;
  onClose(): void;
}

/** Pushes the commit that was the branch's last when it opened. The server refuses a later one. */
export function OpenDialog({ worktree, proposed, onClose }: OpenProps) {
  const [seen] = useState(proposed);
  const draft = useDraft(`pull-request:${worktree.id}`, { title: seen.title, body: seen.body });

  async function open() {
    const { pull_request: pull } = await request("POST", "/worktrees/{worktree_id}/pull-request", {
      path: { worktree_id: worktree.id },
      body: { ...draft.value, commit: seen.commit },
    });
    if (pull && pull.title !== draft.value.title.trim().replace(/\s+/g, " ")) {
      toast(`#${pull.number} was open already, and keeps its own title and description.`);
    }
    await worktrees.refresh();
  }

  return (
    <FormDialog
      title={`Open a pull request on ${seen.forge}`}
      submitLabel="Push and open"
      draft={draft}
      onSubmit={open}
      onClose={onClose}
    >
      <p class="forge-branches">
        From <bdi class="mono">{seen.branch}</bdi> into <bdi class="mono">{worktree.base}</bdi>
      </p>
      <TextField
        label="Title"
        value={draft.value.title}
        onValue={(title) => draft.set({ ...draft.value, title })}
        maxLength={255}
        required
        data-initial-focus
      />
      <TextAreaField
        label="Description"
        rows={7}
        value={draft.value.body}
        onValue={(body) => draft.set({ ...draft.value, body })}
      />
      {worktree.uncommitted > 0 && (
        <Notice tone="warning">
          The pull request leaves out the uncommitted changes to{" "}
          {plural(worktree.uncommitted, "file")}.
        </Notice>
      )}
    </FormDialog>
  );
}
