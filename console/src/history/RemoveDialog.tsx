import { useState } from "preact/hooks";
import { ApiError, request } from "../api/client";
import { FormDialog } from "../ui/FormDialog";
import { type Conversation, titleOf } from "./Facts";

const REMOVALS = {
  trash: {
    label: "Move to trash",
    method: "POST",
    route: "/trash",
    effect:
      "leaves Claude Code's folder, history and search. You can restore it until it is purged.",
  },
  purge: {
    label: "Purge",
    method: "DELETE",
    route: "",
    effect: "is deleted for good, with its archive copy and search entries. Its token counts stay.",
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
      <p>
        <strong>{titleOf(conversation)}</strong> {effect}
      </p>
    </FormDialog>
  );
}
