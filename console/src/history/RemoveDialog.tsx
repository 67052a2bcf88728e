import { useState } from "preact/hooks";
import { ApiError, request } from "../api/client";
import { FormDialog } from "../ui/FormDialog";
import { type Conversation, titleOf } from "./Facts";
import { useStorage } from "./Storage";

const REMOVALS = {
  trash: {
    label: "Move to trash",
    method: "POST",
    route: "/trash",
    effect: "It leaves Claude Code's folder, history and search.",
  },
  purge: {
    label: "Purge",
    method: "DELETE",
    route: "",
    effect:
      "It is deleted for good, with its archive copy and search entries. Its token counts stay.",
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
  const { label, method, route, effect } = REMOVALS[removal];
  const days = useStorage()?.trash_retention_days;
  const [force, setForce] = useState(false);

  async function remove() {
    try {
      await request(method, `/claude-sessions/${conversation.claude_session_id}${route}`, {
        force,
      });
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "ACTIVE")) throw error;
      setForce(true);
      throw new ApiError(
        "An agent may still be using it: it is open, or was just written.",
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
    </FormDialog>
  );
}
