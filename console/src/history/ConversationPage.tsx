import { ArchiveRestore, ArrowLeft, Download, SquareTerminal, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation, useSearchParams } from "wouter-preact";
import { request } from "../api/client";
import { isAdmin, serverPath } from "../bootstrap";
import { ConversationView } from "../conversation/ConversationView";
import { NotFound } from "../frame/NotFound";
import { FindButton } from "../search/Find";
import { ResumeButton } from "../session/Resume";
import { isRunning } from "../session/state";
import { useAction } from "../state/action";
import { outsideAgents, sessions } from "../state/collections";
import { useRead } from "../state/resource";
import { Button, IconButton, IconLink } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { toastError } from "../ui/Toasts";
import { usePageTitle } from "../ui/title";
import { type Conversation, Facts, titleOf } from "./Facts";
import { conversationPath } from "./links";
import { RemoveDialog } from "./RemoveDialog";

export function ConversationPage({ id }: { id: string }) {
  const { data, error, refresh } = useRead("/claude-sessions/{sid}", { path: { sid: id } }, [
    "history",
    "outside",
  ]);
  if (error.value?.code === "NOT_FOUND") return <Missing id={id} />;
  if (data.value) return <OpenConversation conversation={data.value} refresh={refresh} />;
  return error.value ? <Page title="Cannot open this" lead={error.value.message} /> : null;
}

function Missing({ id }: { id: string }) {
  const outside = outsideAgents.data.value?.find((agent) => agent.claude_session_id === id);
  if (outside) {
    const lead = `This agent runs outside Commander, in ${outside.cwd}. It has no messages yet.`;
    return <Page title={outside.title} lead={lead} />;
  }
  return (
    <NotFound back={{ path: "/history", name: "the history" }}>
      There is no such conversation. It may have been purged.
    </NotFound>
  );
}

interface OpenProps {
  conversation: Conversation;
  refresh(): Promise<void>;
}

function OpenConversation({ conversation, refresh }: OpenProps) {
  const { claude_session_id: id, session_id, place, trashed_at } = conversation;
  usePageTitle(titleOf(conversation));
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const [removal, setRemoval] = useState<"trash" | "purge">();
  const action = useAction(toastError);
  const restore = () =>
    request("POST", "/claude-sessions/{sid}/restore", { path: { sid: id } }).then(refresh);
  const restoreButton = (
    <Button icon={ArchiveRestore} busy={action.busy} onClick={() => action.run(restore)}>
      Restore
    </Button>
  );
  const isOpen = sessions.data.value?.some(
    (session) => session.claude_session_id === id && isRunning(session),
  );
  const purgeButton = isAdmin && (
    <Button variant="danger" onClick={() => setRemoval("purge")}>
      Purge
    </Button>
  );

  return (
    <div class="conversation-page">
      <header>
        <IconLink href="/history" icon={ArrowLeft} label="Back to history" />
        <div>
          <h1 class="truncate">{titleOf(conversation)}</h1>
          <Facts conversation={conversation} />
        </div>
        <div class="actions">
          {sessions.data.value?.some((session) => session.id === session_id) && (
            <IconLink href={`/sessions/${session_id}`} icon={SquareTerminal} label="Its session" />
          )}
          <FindButton conversationId={id} />
          <a
            class="button quiet icon-only"
            aria-label="Export as Markdown"
            title="Export as Markdown"
            href={serverPath(`/api/claude-sessions/${id}/export`)}
          >
            <Download />
          </a>
          {!trashed_at && (
            <IconButton icon={Trash2} label="Move to trash" onClick={() => setRemoval("trash")} />
          )}
          {!trashed_at && place && !isOpen && (
            <ResumeButton conversationId={id} isHeld={conversation.daemon?.live} />
          )}
        </div>
      </header>
      {trashed_at ? (
        <Notice tone="warning" actions={[restoreButton, purgeButton]}>
          This conversation is in the trash.
        </Notice>
      ) : (
        place === "archive" && (
          <Notice tone="info" actions={restoreButton}>
            Claude Code has deleted this conversation. Resuming restores it from the archive.
          </Notice>
        )
      )}
      <ConversationView
        conversationId={id}
        spot={Object.fromEntries(params)}
        onSpot={(spot) => navigate(conversationPath(id, spot))}
      />
      {removal && (
        <RemoveDialog
          conversation={conversation}
          removal={removal}
          onDone={removal === "purge" ? () => navigate("/history") : refresh}
          onClose={() => setRemoval(undefined)}
        />
      )}
    </div>
  );
}
