import "./blame.css";
import { MessagesSquare, SquareTerminal } from "lucide-preact";
import { Link } from "wouter-preact";
import type { Schemas } from "../api/types";
import { conversationPath } from "../history/links";

/** The persona version and the person behind some work, and the way to its conversation. */
export function Credit({ credit }: { credit: Schemas["Credit"] }) {
  const { session_id, session_title, claude_session_id, persona_name, user } = credit;
  return (
    <div class="blame-credit">
      <p>
        <strong>{persona_name ?? "No persona"}</strong>
        {credit.prompt_version !== null && <span class="badge">v{credit.prompt_version}</span>}
        {user && <span class="blame-note">for {user}</span>}
      </p>
      <p>
        {claude_session_id ? (
          <Link href={conversationPath(claude_session_id)}>
            <MessagesSquare /> Read the conversation
          </Link>
        ) : (
          <span class="blame-note">Its conversation has been purged, or is gone.</span>
        )}
        {session_title === null ? (
          <span class="blame-note">Session {session_id} was deleted.</span>
        ) : (
          <Link href={`/sessions/${session_id}`}>
            <SquareTerminal /> <bdi class="truncate">{session_title}</bdi>
          </Link>
        )}
      </p>
    </div>
  );
}

interface CommitProps {
  commit: string;
  subject: string | null;
  by: (string | null)[];
}

export function CommitLine({ commit, subject, by }: CommitProps) {
  return (
    <p class="blame-commit">
      <code>{commit.slice(0, 10)}</code> <bdi>{subject}</bdi>{" "}
      <span class="blame-note">{by.filter(Boolean).join(" · ")}</span>
    </p>
  );
}
