import { CircleUserRound, Folder, GitBranch, MessagesSquare } from "lucide-preact";
import type { Schemas } from "../api/types";
import { accounts, personas } from "../state/collections";
import { folderName } from "./filters";

export type Conversation = Schemas["Conversation"];

export function titleOf(conversation: { title: string }): string {
  return conversation.title || "Untitled conversation";
}

export function Facts({ conversation }: { conversation: Conversation }) {
  const { cwd, project_name, git_branch, account_name, persona_id, place } = conversation;
  const persona = personas.data.value?.find(({ id }) => id === persona_id)?.name ?? persona_id;
  return (
    <div class="history-facts">
      {cwd && (
        <span title={cwd}>
          <Folder /> {project_name || folderName(cwd)}
        </span>
      )}
      {git_branch && git_branch !== "HEAD" && (
        <span title="Branch">
          <GitBranch /> {git_branch}
        </span>
      )}
      {account_name && (accounts.data.value?.length ?? 0) > 1 && (
        <span title="Account">
          <CircleUserRound /> {account_name}
        </span>
      )}
      <span title="Messages">
        <MessagesSquare /> {conversation.message_count.toLocaleString()}
      </span>
      {persona && <span class="badge info">{persona}</span>}
      {conversation.daemon?.live && <span class="badge success">In the background</span>}
      {place === "archive" && <span class="badge">Archive only</span>}
      {!place && <span class="badge warning">Deleted</span>}
    </div>
  );
}
