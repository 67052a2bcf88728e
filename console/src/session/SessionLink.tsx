import "./session-link.css";
import { CirclePause, MailWarning, Pin } from "lucide-preact";
import { Link } from "wouter-preact";
import type { Session } from "../api/types";
import { need } from "../attention/waiting";
import { Avatar } from "../ui/Avatar";
import { Elapsed } from "../ui/Elapsed";
import { Activity } from "./Activity";
import { agentName, displayState, isRunning, isShell } from "./state";

interface SessionLinkProps {
  session: Session;
  current?: boolean;
  withProject?: boolean;
}

export function SessionLink({ session, current, withProject }: SessionLinkProps) {
  const needed = need(session);
  const since = needed?.since ?? (isRunning(session) ? session.activity_since : session.stopped_at);
  const about = needed?.why || agentName(session);
  return (
    <Link
      href={`/sessions/${session.id}`}
      class="session-link"
      data-state={displayState(session)}
      aria-current={current ? "page" : undefined}
    >
      <Avatar persona={session.persona} shell={isShell(session)} />
      <span class="session-link-title truncate" title={session.title}>
        {session.title}
      </span>
      <Elapsed since={since ?? session.created_at} />
      <span class="session-link-state">
        <Activity session={session} />
        <span class="truncate">{withProject ? `${about} · ${session.project_name}` : about}</span>
        {session.pinned && <Pin class="pinned" role="img" aria-label="Pinned" />}
        {session.queue_paused && displayState(session) === "idle" && (
          <CirclePause role="img" aria-label="Its queue is paused" />
        )}
        {session.undelivered_prompts > 0 && (
          <MailWarning role="img" aria-label="A prompt may not have arrived" />
        )}
      </span>
    </Link>
  );
}
