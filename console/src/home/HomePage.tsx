import "./home.css";
import { Eye } from "lucide-preact";
import type { Session } from "../api/types";
import { shownSessions } from "../attention/mine";
import { need, waitingSessions } from "../attention/waiting";
import { canOperate } from "../bootstrap";
import { SessionLink } from "../session/SessionLink";
import { isRunning } from "../session/state";
import { projects, sessions } from "../state/collections";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { AgentGrid, Readiness, Welcome } from "./Welcome";

export function HomePage() {
  const known = sessions.data.value;
  if (!known || !projects.data.value) {
    return <ErrorNotice error={sessions.error.value ?? projects.error.value} />;
  }
  if (canOperate && known.length === 0) return <Welcome />;

  const running = shownSessions.value.filter(isRunning);
  const waiting = waitingSessions.value;
  const archived = running.filter((session) => session.archived).length;
  const lead = `${running.length} running${archived ? ` (${archived} archived)` : ""}, ${waiting.length || "none"} waiting for an answer.`;
  return (
    <Page title="Overview" lead={lead}>
      {canOperate && <Readiness />}
      <SessionGrid title="Waiting" members={waiting} />
      <SessionGrid
        title="Running"
        members={running.filter((session) => !need(session) && !session.archived)}
      />
      {canOperate && (
        <section>
          <h2>Start a session</h2>
          <AgentGrid />
        </section>
      )}
      {!canOperate && running.length === 0 && (
        <Empty icon={Eye}>When an operator starts a session, you can watch it here.</Empty>
      )}
    </Page>
  );
}

function SessionGrid({ title, members }: { title: string; members: Session[] }) {
  if (members.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <div class="session-grid">
        {members.map((session) => (
          <SessionLink key={session.id} session={session} withProject />
        ))}
      </div>
    </section>
  );
}
