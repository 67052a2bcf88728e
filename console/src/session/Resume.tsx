import {
  ChevronDown,
  FileText,
  GitFork,
  type LucideIcon,
  MessageSquarePlus,
  Play,
  Plug,
  Shrink,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { type ApiError, request } from "../api/client";
import type { Session } from "../api/types";
import { useAction } from "../state/action";
import { sessions } from "../state/collections";
import { rememberOwnership } from "../terminal/ownership";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Menu } from "../ui/Menu";
import { toastError } from "../ui/Toasts";
import "./resume.css";

type Mode = "full" | "compact" | "brief" | "fork" | "attach" | "new";

const MODES: Record<Mode, { label: string; detail: string; icon: LucideIcon }> = {
  full: { label: "Resume", detail: "With the whole conversation.", icon: Play },
  compact: { label: "Compact first", detail: "Resume, then shrink the context.", icon: Shrink },
  brief: {
    label: "From a brief",
    detail: "A fresh chat that starts with a summary.",
    icon: FileText,
  },
  fork: { label: "Fork", detail: "A copy, in a session of its own.", icon: GitFork },
  attach: { label: "Attach", detail: "Open the agent that runs in the background.", icon: Plug },
  new: {
    label: "Start afresh",
    detail: "A new chat. This one stays in History.",
    icon: MessageSquarePlus,
  },
};

const ASKS_FIRST = ["OPEN_ELSEWHERE", "DAEMON_HELD"];

/** Left out, these would fall back to the persona's, which may be looser. */
function safeguardsOf({ sandbox, sandbox_auto_allow, dangerous, permission_mode }: Session) {
  return {
    sandbox,
    sandbox_auto_allow,
    dangerous: dangerous && permission_mode === "bypassPermissions",
    permission_mode,
  };
}

/** Resumes a conversation and opens its session. `question` must be rendered: it asks first. */
export function useResume(conversationId: string, own?: Session) {
  const [, navigate] = useLocation();
  const [refused, setRefused] = useState<{ error: ApiError; mode: Mode }>();
  const [asked, setAsked] = useState<Mode>();
  const action = useAction();

  async function start(mode: Mode, force: boolean): Promise<number> {
    if (own && mode !== "fork") {
      const kept = mode === "new" ? safeguardsOf(own) : {};
      await request("POST", "/sessions/{id}/launch", {
        path: { id: own.id },
        body: { mode, force, ...kept },
      });
      return own.id;
    }
    const body = { mode: mode as Exclude<Mode, "new">, force }; // only a session is started afresh
    const resumed = await request("POST", "/claude-sessions/{sid}/resume", {
      path: { sid: conversationId },
      body,
    });
    return resumed.id;
  }

  function resume(mode: Mode, force = false) {
    action.run(async () => {
      setRefused(undefined);
      setAsked(mode);
      if (own && mode !== "fork") rememberOwnership(own.id, true);
      try {
        const id = await start(mode, force);
        rememberOwnership(id, true);
        await sessions.refresh();
        navigate(`/sessions/${id}`);
      } catch (failure) {
        const error = failure as ApiError;
        if (ASKS_FIRST.includes(error.code)) setRefused({ error, mode });
        else if (error.code !== "LAUNCH_STOPPED") toastError(error);
      }
    });
  }

  const isHeld = refused?.error.code === "DAEMON_HELD";
  const question = refused && (
    <Dialog title="It is still open" onClose={() => setRefused(undefined)}>
      <form onSubmit={(event) => event.preventDefault()}>
        <div class="dialog-body">
          <p>
            {isHeld
              ? "Claude Code is running this conversation in the background. Attach to that agent, or go on in a copy."
              : "Another Claude Code has this conversation open, and two would write over each other. Close that one first, or go on in a copy."}
          </p>
        </div>
        <footer>
          <Button onClick={() => setRefused(undefined)}>Cancel</Button>
          {isHeld ? (
            <Button onClick={() => resume("attach")}>Attach</Button>
          ) : (
            <Button onClick={() => resume(refused.mode, true)}>Resume anyway</Button>
          )}
          <Button variant="primary" data-initial-focus onClick={() => resume("fork")}>
            Fork
          </Button>
        </footer>
      </form>
    </Dialog>
  );

  return { resume, question, busyWith: action.busy ? asked : undefined };
}

interface ResumeButtonProps {
  conversationId: string;
  /** The session to resume it in. Without one, the server finds or makes it. */
  session?: Session;
  /** Claude Code's background service holds the conversation. */
  isHeld?: boolean;
}

export function ResumeButton({ conversationId, session, isHeld }: ResumeButtonProps) {
  const { resume, question, busyWith } = useResume(conversationId, session);
  const usual = isHeld ? "attach" : "full";
  const others: Mode[] = isHeld ? ["fork", "brief", "full"] : ["compact", "brief", "fork"];
  if (session) others.push("new");
  return (
    <div class="split-button">
      <Button
        variant="primary"
        icon={MODES[usual].icon}
        busy={Boolean(busyWith)}
        onClick={() => resume(usual)}
      >
        {busyWith === "brief" ? "Distilling…" : MODES[usual].label}
      </Button>
      <Menu
        label="Other ways to go on"
        icon={ChevronDown}
        variant="primary"
        items={others.map((mode) => ({ ...MODES[mode], run: () => resume(mode) }))}
      />
      {question}
    </div>
  );
}
