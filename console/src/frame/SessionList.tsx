import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { useRoute } from "wouter-preact";
import type { Project, Session } from "../api/types";
import { shownSessions } from "../attention/mine";
import { need, waitingSessions } from "../attention/waiting";
import { canOperate } from "../bootstrap";
import { openLauncher } from "../launcher/Launcher";
import { OutsideAgents } from "../session/OutsideAgents";
import { SessionLink } from "../session/SessionLink";
import { isRunning, runningFirst } from "../session/state";
import { projects } from "../state/collections";
import { IconButton } from "../ui/Button";

const STOPPED_SHOWN = 3;

export function SessionList() {
  const ordered = shownSessions.value
    .filter((session) => !need(session) && !session.archived)
    .toSorted(runningFirst);
  return (
    <nav class="session-list" aria-label="Sessions">
      {projects.data.value?.length === 0 && <p class="list-note">Sessions will appear here.</p>}
      <NeedsYou />
      {projects.data.value?.map((project) => (
        <ProjectGroup
          key={project.id}
          project={project}
          members={ordered.filter((session) => session.project_id === project.id)}
        />
      ))}
      <OutsideAgents />
    </nav>
  );
}

function NeedsYou() {
  const [, route] = useRoute("/sessions/:id");
  if (waitingSessions.value.length === 0) return null;
  return (
    <section aria-label="Needs you">
      <header>
        <h2>Needs you</h2>
      </header>
      {waitingSessions.value.map((session) => (
        <SessionLink
          key={session.id}
          session={session}
          current={session.id === Number(route?.id)}
          withProject={(projects.data.value?.length ?? 0) > 1}
        />
      ))}
    </section>
  );
}

function ProjectGroup({ project, members }: { project: Project; members: Session[] }) {
  const [expanded, setExpanded] = useState(false);
  const [, route] = useRoute("/sessions/:id");
  const openId = Number(route?.id);
  const limit =
    members.filter((session) => session.pinned || isRunning(session)).length + STOPPED_SHOWN;
  const shown = members.filter(({ id }, index) => expanded || index < limit || id === openId);
  const hidden = members.length - shown.length;

  return (
    <section aria-label={project.name}>
      <header>
        <h2 class="truncate" title={project.path}>
          {project.name}
        </h2>
        {canOperate && (
          <IconButton
            icon={Plus}
            label={`Start a session in ${project.name}`}
            aria-haspopup="dialog"
            onClick={() => openLauncher({ projectId: project.id })}
          />
        )}
      </header>
      {shown.map((session) => (
        <SessionLink key={session.id} session={session} current={session.id === openId} />
      ))}
      {(hidden > 0 || expanded) && (
        <button type="button" class="list-note" onClick={() => setExpanded(!expanded)}>
          {expanded ? "Show fewer" : `Show ${hidden} more`}
        </button>
      )}
    </section>
  );
}
