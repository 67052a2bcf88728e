import "./split.css";
import { Maximize2, Plus, Scaling, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Session } from "../api/types";
import { useReadWhenSeen } from "../attention/unread";
import { SessionCards } from "../inbox/SessionCards";
import { Activity } from "../session/Activity";
import { EndedNotice, UnreachableNotice } from "../session/SessionNotices";
import { isRunning, runningFirst } from "../session/state";
import { TerminalMenu } from "../session/TerminalMenu";
import { sessionById, sessions } from "../state/collections";
import { TerminalConnection } from "../terminal/connection";
import { TerminalView } from "../terminal/TerminalView";
import { Button, IconButton, IconLink } from "../ui/Button";
import { Choice } from "../ui/Choice";
import { Select } from "../ui/Field";
import { ErrorNotice, Notice } from "../ui/Notice";
import { usePageTitle } from "../ui/title";
import { ARRANGEMENTS, EMPTY, fillPane, layout, MOST_PANES, setPanes } from "./layout";

export function SplitPage() {
  usePageTitle("Side by side");
  const { panes, arrangement } = layout.value;
  if (!sessions.data.value) return <ErrorNotice error={sessions.error.value} />;
  return (
    <div class="split">
      <header>
        <h1>Side by side</h1>
        <div class="wide-only">
          <Choice
            label="Layout"
            value={arrangement}
            options={ARRANGEMENTS}
            onValue={(chosen) => {
              layout.value = { panes, arrangement: chosen };
            }}
          />
        </div>
        <Button
          icon={Plus}
          disabled={panes.length >= MOST_PANES}
          onClick={() => setPanes([...panes, EMPTY])}
        >
          Add a pane
        </Button>
      </header>
      <div class="split-panes" data-arrangement={arrangement}>
        {panes.map((id, place) => {
          const session = sessionById(id);
          return session ? (
            <Pane key={id} session={session} place={place} />
          ) : (
            <EmptyPane key={`empty ${place}`} place={place} />
          );
        })}
      </div>
    </div>
  );
}

function Pane({ session, place }: { session: Session; place: number }) {
  const [connection] = useState(() => new TerminalConnection(session.id));
  const [hasFocus, setHasFocus] = useState(false);
  useReadWhenSeen(session, hasFocus);
  const trouble =
    connection.link.value === "dropped" ? "Connection lost. Reconnecting…" : connection.error.value;
  return (
    <section
      class="split-pane"
      aria-label={session.title}
      onFocusIn={() => setHasFocus(true)}
      onFocusOut={() => setHasFocus(false)}
    >
      <header>
        <SessionPicker place={place} chosen={session} />
        <Activity session={session} />
        {connection.canFit.value && (
          <IconButton icon={Scaling} label="Fit to this pane" onClick={() => connection.claim()} />
        )}
        <IconLink href={`/sessions/${session.id}`} icon={Maximize2} label="Open the session" />
        <CloseButton place={place} />
      </header>
      <div class="session-stage">
        <div class="session-view">
          <TerminalMenu session={session} connection={connection}>
            <TerminalView connection={connection} />
          </TerminalMenu>
        </div>
        <div class="session-notices">
          <SessionCards sessionId={session.id} isCovered={false} />
          {!session.reachable && <UnreachableNotice session={session} />}
          {session.reachable && trouble && <Notice tone="warning">{trouble}</Notice>}
          {!isRunning(session) && <EndedNotice session={session} />}
        </div>
      </div>
    </section>
  );
}

function EmptyPane({ place }: { place: number }) {
  return (
    <div class="split-pane">
      <header>
        <SessionPicker place={place} />
        <CloseButton place={place} />
      </header>
      <p>Choose a session to show its live terminal here.</p>
    </div>
  );
}

function SessionPicker({ place, chosen }: { place: number; chosen?: Session }) {
  const offered = (sessions.data.value ?? [])
    .filter((session) => session === chosen || (isRunning(session) && !session.archived))
    .sort(runningFirst)
    .map(({ id, title, project_name }) => ({ id, name: `${title} · ${project_name}` }));
  return (
    <Select
      label={`Session in pane ${place + 1}`}
      value={chosen?.id ?? EMPTY}
      options={chosen ? offered : [{ id: EMPTY, name: "Choose a session…" }, ...offered]}
      onValue={(id) => fillPane(place, Number(id))}
    />
  );
}

function CloseButton({ place }: { place: number }) {
  const close = () => setPanes(layout.value.panes.filter((_, other) => other !== place));
  return <IconButton icon={X} label="Close the pane" onClick={close} />;
}
