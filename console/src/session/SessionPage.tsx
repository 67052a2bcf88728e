import { TerminalMenu } from "./TerminalMenu";
import "./session.css";
import { ListOrdered } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import { list } from "../api/client";
import type { Prompt, Session } from "../api/types";
import { useReadWhenSeen } from "../attention/unread";
import { canOperate, isAnothers } from "../bootstrap";
import { NotFound } from "../frame/NotFound";
import { SessionCards } from "../inbox/SessionCards";
import { InsertButton } from "../library/LibraryHost";
import { Composer } from "../phone/Composer";
import { isPhone } from "../phone/start";
import { AttachButton } from "../screenshots/AttachButton";
import { includeSession, sessions } from "../state/collections";
import { useLiveList } from "../state/liveList";
import { TerminalConnection } from "../terminal/connection";
import { TerminalView } from "../terminal/TerminalView";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { usePageTitle } from "../ui/title";
import { QueuePanel } from "./QueuePanel";
import { SessionHeader } from "./SessionHeader";
import {
  EndedNotice,
  PreparingNotice,
  UndeliveredPrompt,
  UnreachableNotice,
} from "./SessionNotices";
import { StatusBar } from "./StatusBar";
import { isRunning, isShell, isWaiting } from "./state";
import { TabBar } from "./TabBar";
import { CONVERSATION, TABS, TERMINAL } from "./tabs";

export function SessionPage({ id }: { id: number }) {
  const known = sessions.data.value;
  const session = known?.find((candidate) => candidate.id === id);
  const [soughtId, setSoughtId] = useState<number>();
  useEffect(() => void includeSession(id).then(() => setSoughtId(id)), [id]);
  if (session) return <OpenSession session={session} />;
  if (!known || soughtId !== id) return <ErrorNotice error={sessions.error.value} />;
  return <NotFound>There is no such session. It may have been deleted.</NotFound>;
}

function OpenSession({ session }: { session: Session }) {
  usePageTitle(session.title);
  useReadWhenSeen(session);
  const [connection] = useState(() => new TerminalConnection(session.id));
  const resource = useLiveList<Prompt>(session.id, {
    name: "prompts",
    load: () => list("/sessions/{session_id}/prompts", { path: { session_id: session.id } }),
    key: ({ id }) => id,
    session: () => session.id,
  });
  const prompts = (canOperate && resource.data.value) || [];
  const queued = prompts.filter(({ state }) => state === "queued");
  const [showsQueue, setShowsQueue] = useState(false);
  const hasQueue = canOperate && !isShell(session) && !isAnothers(session.private_to);
  const [params, setParams] = useSearchParams();
  const tabs = TABS.filter(({ isOffered }) => isOffered?.(session) ?? true);
  // Chosen once, so that turning the phone does not change the tab.
  const [usual] = useState(() => (isPhone() ? CONVERSATION : TERMINAL));
  const tab = tabs.find(({ id }) => id === (params.get("tab") ?? usual.id)) ?? TERMINAL;

  function closeQueue() {
    setShowsQueue(false);
    document.getElementById("queue-toggle")?.focus();
  }

  return (
    <div class="session">
      <SessionHeader session={session} />
      {(hasQueue || tabs.length > 1) && (
        <TabBar
          tabs={tabs}
          current={tab}
          onChoose={({ id }) => setParams({ tab: id }, { replace: true })}
        >
          {hasQueue && <AttachButton sessionId={session.id} />}
          {hasQueue && <InsertButton sessionId={session.id} connection={connection} />}
          {hasQueue && (
            <Button
              id="queue-toggle"
              variant="quiet"
              icon={ListOrdered}
              aria-expanded={showsQueue}
              onClick={() => setShowsQueue(!showsQueue)}
            >
              Queue {queued.length > 0 && <span class="badge info">{queued.length}</span>}
            </Button>
          )}
        </TabBar>
      )}
      <div class="session-stage">
        <div class="session-view with-composer" inert={tab !== TERMINAL}>
          <div>
            <TerminalMenu session={session} connection={connection}>
              <TerminalView connection={connection} />
            </TerminalMenu>
          </div>
          {canOperate && (
            <Composer
              connection={connection}
              inDialog={isWaiting(session)}
              draftName={isShell(session) ? undefined : `message.${session.id}`}
            />
          )}
        </div>
        {tab.component && (
          <div class="session-view" role="tabpanel" aria-label={tab.label}>
            <tab.component session={session} />
          </div>
        )}
        {hasQueue && showsQueue && (
          <QueuePanel
            session={session}
            queued={queued}
            refresh={resource.refresh}
            onClose={closeQueue}
          />
        )}
        {/* Notices float, because taking room would resize the agent's screen. */}
        <div class="session-notices">
          <SessionCards sessionId={session.id} isCovered={tab !== TERMINAL} />
          {session.preparing && <PreparingNotice session={session} />}
          {!session.reachable && <UnreachableNotice session={session} />}
          {!isRunning(session) && (tab === TERMINAL || tab === usual) && (
            <EndedNotice session={session} />
          )}
          {prompts
            .filter((prompt) => prompt.state === "unknown")
            .map((prompt) => (
              <UndeliveredPrompt key={prompt.id} sessionId={session.id} prompt={prompt} />
            ))}
        </div>
      </div>
      <StatusBar
        session={session}
        prompts={prompts}
        connection={connection}
        isCovered={tab !== TERMINAL}
        offersResume={hasQueue && !showsQueue}
      />
    </div>
  );
}
