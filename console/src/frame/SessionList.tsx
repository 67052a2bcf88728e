import { Plus } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { useRoute } from "wouter-preact";
import type { Project, Session } from "../api/types";
import { shownSessions } from "../attention/mine";
import { need, waitingSessions } from "../attention/waiting";
import { canOperate } from "../bootstrap";
import { nameWithHost } from "../hosts/hosts";
import { openLauncher } from "../launcher/Launcher";
import { type Nested, nested, withAncestors } from "../session/nesting";
import { OutsideAgents } from "../session/OutsideAgents";
import { SessionLink } from "../session/SessionLink";
import { isRunning, runningFirst } from "../session/state";
import { projects } from "../state/collections";
import { IconButton } from "../ui/Button";
import { splitTitle } from "./titles";

const STOPPED_SHOWN = 3;
/** With more sessions than this, each gets one line. */
const ROOMY_UP_TO = 8;

interface RowProps {
  session: Session;
  withProject?: boolean;
  depth?: number;
}

function Row({ session, withProject, depth }: RowProps) {
  const [, route] = useRoute("/sessions/:id");
  const isNeeded = Boolean(need(session));
  const isNeighbour = (other: Session) =>
    other.project_id === session.project_id || (isNeeded && need(other));
  const others = shownSessions.value.filter(
    (other) => other.id !== session.id && !other.archived && isNeighbour(other),
  );
  const titles = others.map(({ title }) => title);
  const parts = splitTitle(session.title, titles);
  // With the same object, a row whose session has not changed is not drawn again.
  const split = useMemo(() => parts, Object.values(parts));
  return (
    <SessionLink
      session={session}
      current={session.id === Number(route?.id)}
      withProject={withProject}
      depth={depth}
      split={split}
    />
  );
}

/** Its running, pinned and unread sessions, and the few that stopped last. */
function unfolded(members: Session[]): Session[] {
  const stays = (session: Session) => session.pinned || session.unread || isRunning(session);
  const latest = members.filter((session) => !stays(session)).slice(0, STOPPED_SHOWN);
  return members.filter((session) => stays(session) || latest.includes(session));
}

export function SessionList() {
  const calm = shownSessions.value
    .filter((session) => !need(session) && !session.archived)
    .toSorted(runningFirst);
  // A parent that needs a person takes its children along.
  const needy = nested([...waitingSessions.value, ...calm], need).filter(({ root }) => need(root));
  const ordered = calm.filter((session) => !needy.some((row) => row.session === session));
  const membersOf = ({ id }: Project) => ordered.filter((session) => session.project_id === id);
  const listed = (projects.data.value ?? []).flatMap((project) => unfolded(membersOf(project)));
  const isDense = listed.length + needy.length > ROOMY_UP_TO;
  // Where room is short, projects with no session go last.
  const isEmpty = (project: Project) => Number(isDense && membersOf(project).length === 0);
  const groups = projects.data.value?.toSorted((left, right) => isEmpty(left) - isEmpty(right));
  return (
    <nav class={`session-list ${isDense ? "dense" : ""}`} aria-label="Sessions">
      {projects.data.value?.length === 0 && <p class="list-note">Sessions will appear here.</p>}
      <NeedsYou rows={needy} />
      {groups?.map((project) => (
        <ProjectGroup key={project.id} project={project} members={membersOf(project)} />
      ))}
      <OutsideAgents />
    </nav>
  );
}

function NeedsYou({ rows }: { rows: Nested<Session>[] }) {
  if (rows.length === 0) return null;
  return (
    <section aria-label="Needs you">
      <header>
        <h2>Needs you</h2>
      </header>
      {rows.map(({ session, depth }) => (
        <Row
          key={session.id}
          depth={depth}
          session={session}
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
  const always = unfolded(members);
  const wanted = members.filter((one) => expanded || always.includes(one) || one.id === openId);
  const shown = withAncestors(wanted, members);
  const hidden = members.length - shown.length;

  return (
    <section aria-label={nameWithHost(project)}>
      <header>
        <h2 class="truncate" title={project.path}>
          {nameWithHost(project)}
        </h2>
        {canOperate && (
          <IconButton
            icon={Plus}
            label={`Start a session in ${nameWithHost(project)}`}
            aria-haspopup="dialog"
            onClick={() => openLauncher({ projectId: project.id })}
          />
        )}
      </header>
      {nested(shown).map(({ session, depth }) => (
        <Row key={session.id} session={session} depth={depth} />
      ))}
      {(hidden > 0 || expanded) && (
        <button type="button" class="list-note" onClick={() => setExpanded(!expanded)}>
          {expanded ? "Show fewer" : `Show ${hidden} more`}
        </button>
      )}
    </section>
  );
}
