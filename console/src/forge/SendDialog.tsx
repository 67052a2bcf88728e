import { useState } from "preact/hooks";
import { request } from "../api/client";
import { CheckField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { toast } from "../ui/Toasts";
import { placeOf } from "./Feedback";
import type { PullRequestDetail } from "./types";

function unsentOf({ checks, comments }: PullRequestDetail) {
  return [
    ...checks
      .filter(({ state }) => state === "failed")
      .map((check) => ({ ...check, label: check.name, hint: "failed" })),
    ...comments.map((comment) => ({ ...comment, label: comment.author, hint: placeOf(comment) })),
  ].filter(({ is_sent }) => !is_sent);
}

interface SendProps {
  worktreeId: number;
  pull: PullRequestDetail;
  onClose(): void;
}

/** Sends the ticked items as they were when it opened. The server refuses any that changed since. */
export function SendDialog({ worktreeId, pull, onClose }: SendProps) {
  const [items] = useState(() => unsentOf(pull));
  const [keys, setKeys] = useState(() => items.map(({ key }) => key));

  async function send() {
    await request("POST", "/worktrees/{worktree_id}/pull-request/send", {
      path: { worktree_id: worktreeId },
      body: { keys },
    });
    toast("Queued for the agent.");
  }

  return (
    <FormDialog
      title="Send feedback to the agent"
      submitLabel={`Send ${keys.length}`}
      disabled={keys.length === 0}
      onSubmit={send}
      onClose={onClose}
    >
      <p>
        The agent is told that others wrote this, but it may still act on it. Untick anything that
        you do not trust.
      </p>
      <ul class="forge-comments">
        {items.map(({ key, label, hint, text }) => (
          <li key={key}>
            <CheckField
              label={<bdi>{label}</bdi>}
              hint={hint}
              checked={keys.includes(key)}
              onValue={(isOn) => setKeys(isOn ? [...keys, key] : keys.filter((one) => one !== key))}
            />
            {text && <p class="forge-text">{text}</p>}
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}
