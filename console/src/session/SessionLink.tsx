import "./session-link.css";
import { CirclePause, MailWarning, Pin } from "lucide-preact";
import { Link } from "wouter-preact";
import type { Session } from "../api/types";
import { need } from "../attention/waiting";
import type { SplitTitle } from "../frame/titles";
import { Avatar } from "../ui/Avatar";
import { Elapsed } from "../ui/Elapsed";
import { Activity } from "./Activity";
import { agentName, displayState, isRunning, isShell, STATE_LABELS } from "./state";

interface SessionLinkProps {
  session: Session;
  current?: boolean;
  withProject?: boolean;
  /** The title, as its list tells it from similar ones. */
  split?: SplitTitle;
  /** How many of its ancestors are listed above it. */
  depth?: number;
}

const DEEPEST_INDENT = 3;

export function SessionLink({ session, current, withProject, split, depth }: SessionLinkProps) {
  const needed = need(session);
  const since = needed?.since ?? (isRunning(session) ? session.activity_since : session.stopped_at);
  const about = needed?.why || agentName(session);
  return (
    <Link
      href={`/sessions/${session.id}`}
      class="session-link"
      data-state={displayState(session)}
      data-depth={depth ? Math.min(depth, DEEPEST_INDENT) : undefined}
      data-unread={session.unread || undefined}
      title={`${session.title}\n${STATE_LABELS[displayState(session)]} · ${about} · ${session.project_name}`}
      aria-current={current ? "page" : undefined}
    >
      <Avatar persona={session.persona} shell={isShell(session)} />
      <span class="session-link-title">
        {split?.shared && <span class="shared truncate">{split.shared}</span>}
        <span class="truncate">{split?.own ?? session.title}</span>
        {split?.hasTwin && <small>#{session.id}</small>}
        {session.unread && <span class="unread-dot" role="img" aria-label="Unread" />}
      </span>
      <Elapsed since={since ?? session.created_at} />
      <span class="session-link-state">
        <Activity session={session} />
        <span class="truncate">{withProject ? `${about} · ${session.project_name}` : about}</span>
        {session.pinned && <Pin class="pinned" role="img" aria-label="Pinned" />}
        {session.queue_paused && ["idle", "done"].includes(displayState(session)) && (
          <CirclePause role="img" aria-label="Its queue is paused" />
        )}
        {session.undelivered_prompts > 0 && (
          <MailWarning role="img" aria-label="A prompt may not have arrived" />
        )}
      </span>
    </Link>
  );
}
