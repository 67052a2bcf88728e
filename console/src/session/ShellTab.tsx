import "./shell-tab.css";
import { RotateCw, SquareChevronRight } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { request } from "../api/client";
import type { Schemas, Session } from "../api/types";
import { Composer } from "../phone/Composer";
import { useAction } from "../state/action";
import { sessions } from "../state/collections";
import { TerminalConnection } from "../terminal/connection";
import { rememberOwnership } from "../terminal/ownership";
import { TerminalView } from "../terminal/TerminalView";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { isRunning } from "./state";

/** This person's shell in the session's worktree. It goes on running when the tab is left. */
export function ShellTab({ session }: { session: Session }) {
  const action = useAction();
  const [opened, setOpened] = useState<Schemas["Shell"]>();
  const { session_id: shellId, ports = [] } = opened ?? {};
  const connection = useMemo(() => shellId && new TerminalConnection(shellId), [shellId]);
  const shell = sessions.data.value?.find(({ id }) => id === shellId);

  function open() {
    action.run(async () => {
      const path = { worktree_id: session.worktree_id ?? 0 };
      const answer = await request("POST", "/worktrees/{worktree_id}/shell", { path });
      rememberOwnership(answer.session_id, true);
      await sessions.refresh();
      setOpened(answer);
    });
  }
  useEffect(open, [session.worktree_id]);

  if (!connection && !action.error)
    return <Empty icon={SquareChevronRight}>Starting a shell…</Empty>;
  const isLive = shell && isRunning(shell);
  return (
    <div class="shell-tab">
      <header>
        <span class="mono truncate" title={shell?.cwd}>
          {isLive ? shell.cwd : ""}
        </span>
        {isLive && ports.length > 0 && (
          <span class="shell-ports" title="The first is in COMMANDER_PORT.">
            Ports {ports[0]}–{ports.at(-1)}
          </span>
        )}
        {!isLive && (
          <>
            <span>{action.error ? "The shell did not start." : "The shell has ended."}</span>
            <Button icon={RotateCw} busy={action.busy} onClick={open}>
              Start again
            </Button>
          </>
        )}
      </header>
      <ErrorNotice error={action.error} />
      {connection && shell ? (
        <>
          <div class="shell-screen">
            <TerminalView connection={connection} />
          </div>
          <Composer connection={connection} inDialog={false} />
        </>
      ) : null}
    </div>
  );
}
