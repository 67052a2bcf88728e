import {
  CircleUserRound,
  Cpu,
  Folder,
  Info,
  Pencil,
  Play,
  ShieldOff,
  Square,
  Trash2,
  TriangleAlert,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { ReceiptButton } from "../receipt/ReceiptButton";
import { FindButton } from "../search/Find";
import { useAction } from "../state/action";
import { sessions } from "../state/collections";
import { rememberOwnership } from "../terminal/ownership";
import { Avatar } from "../ui/Avatar";
import { Button, IconButton } from "../ui/Button";
import { toastError } from "../ui/Toasts";
import { SessionCost } from "../usage/SessionCost";
import { Activity } from "./Activity";
import { DeleteDialog, DetailsDialog, RenameDialog } from "./SessionDialogs";
import { agentName, isRunning, isShell } from "./state";

const DIALOGS = { details: DetailsDialog, rename: RenameDialog, delete: DeleteDialog };

export function SessionHeader({ session }: { session: Session }) {
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const OpenDialog = dialog && DIALOGS[dialog];
  const warnings = session.warnings.length;

  return (
    <header class="session-header">
      <Avatar persona={session.persona} shell={isShell(session)} />
      <div class="session-name">
        <h1 class="truncate">{session.title}</h1>
        <Activity session={session} />
      </div>
      <Facts session={session} />
      <div class="actions">
        {warnings > 0 && (
          <Button class="badge warning" icon={TriangleAlert} onClick={() => setDialog("details")}>
            {warnings} <span class="wide-only">{warnings === 1 ? "warning" : "warnings"}</span>
          </Button>
        )}
        {canOperate && session.claude_session_id && !isShell(session) && (
          <FindButton conversationId={session.claude_session_id} />
        )}
        <ReceiptButton session={session} />
        <IconButton icon={Info} label="Details" onClick={() => setDialog("details")} />
        {canOperate && (
          <>
            <IconButton icon={Pencil} label="Rename" onClick={() => setDialog("rename")} />
            <IconButton icon={Trash2} label="Delete" onClick={() => setDialog("delete")} />
            <StopOrStart session={session} />
          </>
        )}
      </div>
      {OpenDialog && <OpenDialog session={session} onClose={() => setDialog(undefined)} />}
    </header>
  );
}

function Facts({ session }: { session: Session }) {
  const model = session.model || session.launch_model;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, which keys must reach
    <ul class="session-facts" tabIndex={0}>
      <li title={session.persona?.role}>{agentName(session)}</li>
      {model && !isShell(session) && (
        <li title={session.model ? "Acting model" : "Model asked for; it has not answered yet"}>
          <Cpu /> {model}
        </li>
      )}
      {session.account_name && (
        <li title="Account">
          <CircleUserRound /> {session.account_name}
        </li>
      )}
      <li title={session.cwd}>
        <Folder /> {session.project_name}
      </li>
      {!isShell(session) && <SessionCost sessionId={session.id} />}
      {session.dangerous && (
        <li class="dangerous">
          <ShieldOff /> Permission checks off
        </li>
      )}
    </ul>
  );
}

function restartOf(session: Session): { label: string; mode: string } {
  if (session.status === "new") return { label: "Start", mode: "new" };
  if (isShell(session)) return { label: "Restart", mode: "shell" };
  return { label: "Resume", mode: "full" };
}

function StopOrStart({ session }: { session: Session }) {
  const action = useAction(toastError);
  const { label, mode } = restartOf(session);

  async function stop() {
    await request("POST", `/sessions/${session.id}/stop`);
    await sessions.refresh();
  }

  async function start() {
    rememberOwnership(session.id, true);
    await request("POST", `/sessions/${session.id}/launch`, { mode });
    await sessions.refresh();
  }

  return isRunning(session) ? (
    <Button icon={Square} busy={action.busy} onClick={() => action.run(stop)}>
      Stop
    </Button>
  ) : (
    <Button variant="primary" icon={Play} busy={action.busy} onClick={() => action.run(start)}>
      {label}
    </Button>
  );
}
