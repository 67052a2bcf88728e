import { Link } from "wouter-preact";
import type { Schemas } from "../api/types";
import { Notice } from "../ui/Notice";

/** Names the running agents that a cap or a budget cannot pause. */
export function UnreachedNotice({ agents }: { agents: Schemas["Unreached"][] }) {
  const distinct = [...new Map(agents.map((agent) => [agent.session_id, agent])).values()];
  if (distinct.length === 0) return null;
  return (
    <Notice tone="warning">
      <strong>These agents count, but cannot be paused</strong>
      {distinct.map(({ session_id, title, reason }) => (
        <p key={session_id}>
          <Link href={`/sessions/${session_id}`}>{title}</Link>: {reason}
        </p>
      ))}
    </Notice>
  );
}
