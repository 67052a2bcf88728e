import {
  Archive,
  ArchiveRestore,
  ArrowRightLeft,
  Ellipsis,
  FolderX,
  Forward,
  Gauge,
  GitFork,
  Info,
  ListChecks,
  Pencil,
  Pin,
  PinOff,
  Play,
  Square,
  Trash2,
  TriangleAlert,
  Unplug,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { MoveDialog } from "../accounts/MoveDialog";
import { read, request } from "../api/client";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { CapDialog } from "../caps/CapDialog";
import { accountsToMoveTo } from "../hosts/hosts";
import { ReceiptButton } from "../receipt/ReceiptButton";
import { HandOffDialog } from "../review/HandOffs";
import { RemoveWorktreeDialog } from "../review/Worktrees";
import { FindButton } from "../search/Find";
import { useAction } from "../state/action";
import { sessions } from "../state/collections";
import { rememberOwnership } from "../terminal/ownership";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { toastError } from "../ui/Toasts";
import { useWorktreeOf } from "../work/store";
import { hasLiveChildren, StopFamilyDialog } from "./Family";
import { type ClosePolicy, setArchived, setPinned, stop } from "./lifecycle";
import { ResumeButton, useResume } from "./Resume";
import { CloseDialog, DeleteDialog, DetailsDialog, RenameDialog } from "./SessionDialogs";
import { StopPreparing } from "./StopPreparing";
import { conversationOf, isRunning, isShell } from "./state";

const DIALOGS = {
  details: DetailsDialog,
  cap: CapDialog,
  rename: RenameDialog,
  delete: DeleteDialog,
  handOff: HandOffDialog,
  move: MoveDialog,
  worktree: RemoveWorktreeDialog,
  stopFamily: StopFamilyDialog,
};

export function SessionActions({ session }: { session: Session }) {
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const OpenDialog = dialog && DIALOGS[dialog];
  const warnings = session.warnings.length;
  const conversationId = conversationOf(session);

  return (
    <div class="actions">
      {warnings > 0 && (
        <Button class="badge warning" icon={TriangleAlert} onClick={() => setDialog("details")}>
          {warnings} <span class="wide-only">{warnings === 1 ? "warning" : "warnings"}</span>
        </Button>
      )}
      {canOperate && conversationId && <FindButton conversationId={conversationId} />}
      <ReceiptButton session={session} />
      {canOperate ? (
        <>
          <MoreActions session={session} onDialog={setDialog} />
          <div class="session-switch">
            <StopOrStart session={session} onDialog={setDialog} />
          </div>
        </>
      ) : (
        <IconButton icon={Info} label="Details" onClick={() => setDialog("details")} />
      )}
      {OpenDialog && <OpenDialog session={session} onClose={() => setDialog(undefined)} />}
    </div>
  );
}

interface MoreProps {
  session: Session;
  onDialog(dialog: keyof typeof DIALOGS): void;
}

function MoreActions({ session, onDialog }: MoreProps) {
  const [, navigate] = useLocation();
  const [closing, setClosing] = useState<ClosePolicy>();
  const action = useAction(toastError);
  const conversationId = conversationOf(session);
  const { resume } = useResume(conversationId ?? "");

  const worktree = useWorktreeOf(session);
  const canMove = Boolean(conversationId) && accountsToMoveTo(session).length > 0;

  async function close() {
    const policy = await read("/sessions/close-policy");
    if (policy.close_default === "ask" && isRunning(session)) return setClosing(policy);
    await setArchived(session, { archived: true });
    navigate("/");
  }

  const items = [
    { label: "Details", icon: Info, run: () => onDialog("details") },
    { label: "Rename", icon: Pencil, run: () => onDialog("rename") },
    {
      label: session.pinned ? "Unpin" : "Pin",
      icon: session.pinned ? PinOff : Pin,
      run: () => action.run(() => setPinned(session, !session.pinned)),
    },
    !isShell(session) && { label: "Spend cap", icon: Gauge, run: () => onDialog("cap") },
    Boolean(session.persona_id) &&
      !isShell(session) && {
        label: session.polling ? "Stop polling for tasks" : "Poll for tasks",
        icon: ListChecks,
        run: () =>
          action.run(() =>
            request("PATCH", "/sessions/{id}", {
              path: { id: session.id },
              body: { polling: !session.polling },
            }),
          ),
      },
    Boolean(conversationId) && { label: "Fork", icon: GitFork, run: () => resume("fork") },
    Boolean(conversationId) && { label: "Hand to…", icon: Forward, run: () => onDialog("handOff") },
    canMove && { label: "Move to account…", icon: ArrowRightLeft, run: () => onDialog("move") },
    Boolean(worktree) && {
      label: "Remove worktree",
      icon: FolderX,
      run: () => onDialog("worktree"),
    },
    { label: "Delete", icon: Trash2, danger: true, run: () => onDialog("delete") },
  ];
  const unarchive = () => setArchived(session, { archived: false });

  return (
    <>
      <IconButton
        icon={session.archived ? ArchiveRestore : Archive}
        label={session.archived ? "Unarchive" : "Close and archive"}
        onClick={() => action.run(session.archived ? unarchive : close)}
      />
      <Menu label="More actions" icon={Ellipsis} items={items} />
      {closing && (
        <CloseDialog session={session} policy={closing} onClose={() => setClosing(undefined)} />
      )}
    </>
  );
}

function StopOrStart({ session, onDialog }: MoreProps) {
  const action = useAction(toastError);
  const isAttached = session.mode === "attach";
  const conversationId = conversationOf(session);

  async function start() {
    rememberOwnership(session.id, true);
    const mode = isShell(session) ? "shell" : "new";
    await request("POST", "/sessions/{id}/launch", { path: { id: session.id }, body: { mode } });
    await sessions.refresh();
  }

  async function stopOrAsk() {
    if (await hasLiveChildren(session)) onDialog("stopFamily");
    else await stop(session);
  }

  if (session.preparing) return <StopPreparing session={session} />;
  if (session.stopping) {
    return (
      <Button icon={Square} disabled>
        Stopping
      </Button>
    );
  }
  if (isRunning(session)) {
    return (
      <Button
        icon={isAttached ? Unplug : Square}
        busy={action.busy}
        onClick={() => action.run(stopOrAsk)}
      >
        {isAttached ? "Detach" : "Stop"}
      </Button>
    );
  }
  if (conversationId) {
    const isHeld = session.held_by_daemon || isAttached;
    return <ResumeButton {...{ conversationId, session, isHeld }} />;
  }
  return (
    <Button variant="primary" icon={Play} busy={action.busy} onClick={() => action.run(start)}>
      {isShell(session) ? "Restart" : "Start"}
    </Button>
  );
}
