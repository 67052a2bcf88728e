import { useState } from "preact/hooks";
import { ApiError, request } from "../api/client";
import { CheckField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { type Conversation, titleOf } from "./Facts";
import { useStorage } from "./Storage";

const REMOVALS = {
  trash: {
    label: "Move to trash",
    effect: "It leaves Claude Code's folder, history and search.",
  },
  purge: {
    label: "Purge",
    effect:
      "Its words are deleted for good: the transcript and its archive copy, its search entries, " +
      "its session's title, last screen and prompts (queued ones too), and what its tasks, cards " +
      "and audit entries quote. Its token counts stay.",
  },
} as const;

interface RemoveProps {
  conversation: Conversation;
  removal: keyof typeof REMOVALS;
  onDone(): unknown;
  onClose(): void;
}

/** Asks a second time if an agent may still be using the conversation. */
export function RemoveDialog({ conversation, removal, onDone, onClose }: RemoveProps) {
  const { label, effect } = REMOVALS[removal];
  const days = useStorage()?.trash_retention_days;
  const [force, setForce] = useState(false);
  const [artifacts, setArtifacts] = useState(false);

  async function remove() {
    const path = { sid: conversation.claude_session_id };
    try {
      if (removal === "trash") {
        await request("POST", "/claude-sessions/{sid}/trash", { path, body: { force } });
      } else {
        await request("DELETE", "/claude-sessions/{sid}", { path, query: { force, artifacts } });
      }
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "ACTIVE")) throw error;
      setForce(true);
      throw new ApiError(
        `An agent may still be using it: it is open, or was just written.${
          removal === "purge" ? " Purging stops its session." : ""
        }`,
        "ACTIVE",
      );
    }
    await onDone();
  }

  return (
    <FormDialog
      title={`${label}?`}
      submitLabel={force ? `${label} anyway` : label}
      destructive
      onSubmit={remove}
      onClose={onClose}
    >
      <p class="truncate">
        <strong>{titleOf(conversation)}</strong>
      </p>
      <p>
        {effect}
        {removal === "trash" &&
          days !== undefined &&
          ` It is purged after ${days} days, unless you restore it.`}
      </p>
      {removal === "purge" && (
        <>
          <CheckField
            label="Delete its artifacts too"
            hint="Commander's copies of the files that it wrote, and the screenshots that were added to it."
            checked={artifacts}
            onValue={setArtifacts}
          />
          <WhatStays />
        </>
      )}
    </FormDialog>
  );
}

function WhatStays() {
  return (
    <div class="what-stays">
      <strong>These stay, and may quote it</strong>
      <ul>
        <li>Forks of it, and conversations that began with a brief or a hand-off from it</li>
        <li>Project files, worktrees and git branches</li>
        <li>Earlier backups, and the copies of the database made before upgrades</li>
        <li>Claude Code's own prompt history, where an entry names no conversation</li>
      </ul>
    </div>
  );
}
