import "./session.css";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { list } from "../api/client";
import type { Prompt, Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { SessionCards } from "../inbox/SessionCards";
import { Composer } from "../phone/Composer";
import { sessions } from "../state/collections";
import { useResource } from "../state/resource";
import { TerminalConnection } from "../terminal/connection";
import { TerminalView } from "../terminal/TerminalView";
import { ErrorNotice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { usePageTitle } from "../ui/title";
import { SessionHeader } from "./SessionHeader";
import { EndedNotice, UndeliveredPrompt } from "./SessionNotices";
import { StatusBar } from "./StatusBar";
import { isRunning, isWaiting } from "./state";

export function SessionPage({ id }: { id: number }) {
  const known = sessions.data.value;
  const session = known?.find((candidate) => candidate.id === id);
  if (session) return <OpenSession session={session} />;
  if (!known) return <ErrorNotice error={sessions.error.value} />;
  const lead = (
    <>
      It may have been deleted. <Link href="/">Go to the overview</Link>.
    </>
  );
  return <Page title="No such session" lead={lead} />;
}

async function loadPrompts(path: string): Promise<Prompt[]> {
  return canOperate ? list(path) : [];
}

function OpenSession({ session }: { session: Session }) {
  usePageTitle(session.title);
  const [connection] = useState(() => new TerminalConnection(session.id));
  const resource = useResource(`/sessions/${session.id}/prompts`, loadPrompts, ["prompts"]);
  const prompts = resource.data.value ?? [];

  return (
    <div class="session">
      <SessionHeader session={session} />
      <div class="session-stage">
        <TerminalView connection={connection} />
        {/* Notices float, because taking room would resize the agent's screen. */}
        <div class="session-notices">
          <SessionCards sessionId={session.id} />
          {!isRunning(session) && <EndedNotice session={session} />}
          {prompts
            .filter((prompt) => prompt.state === "unknown")
            .map((prompt) => (
              <UndeliveredPrompt key={prompt.id} sessionId={session.id} prompt={prompt} />
            ))}
        </div>
      </div>
      <StatusBar session={session} prompts={prompts} connection={connection} />
      {canOperate && <Composer connection={connection} inDialog={isWaiting(session)} />}
    </div>
  );
}
