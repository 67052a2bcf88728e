import { Link } from "wouter-preact";
import { conversationPath } from "../history/links";
import { outsideAgents } from "../state/collections";
import { Avatar } from "../ui/Avatar";
import { Elapsed } from "../ui/Elapsed";
import { STATE_LABELS } from "./state";

/** The agents that Commander did not start. Each opens its conversation, to be read. */
export function OutsideAgents() {
  const agents = outsideAgents.data.value ?? [];
  if (agents.length === 0) return null;
  return (
    <section aria-label="Outside Commander">
      <header>
        <h2>Outside Commander</h2>
      </header>
      {agents.map((agent) => (
        <Link key={agent.pid} href={conversationPath(agent.claude_session_id)} class="session-link">
          <Avatar persona={null} shell={false} />
          <span class="session-link-title" title={agent.title}>
            <span class="truncate">{agent.title}</span>
          </span>
          <Elapsed since={agent.activity_since} />
          <span class="session-link-state">
            <span class={`activity ${agent.activity}`}>
              {STATE_LABELS[agent.activity as keyof typeof STATE_LABELS]}
            </span>
            <span class="truncate" title={agent.cwd}>
              {agent.waiting_for || agent.cwd.split("/").at(-1)}
              {agent.daemon && " · background"}
            </span>
          </span>
        </Link>
      ))}
    </section>
  );
}
