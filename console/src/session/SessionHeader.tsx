import "./header.css";
import {
  Box,
  ChevronDown,
  CircleUserRound,
  Cpu,
  Folder,
  ListChecks,
  Menu,
  Plug,
  Server,
  Shield,
  ShieldOff,
} from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { SessionMeters } from "../accounts/Quota";
import type { Session } from "../api/types";
import { waitingCount } from "../attention/waiting";
import { canOperate } from "../bootstrap";
import { CapMeter } from "../caps/CapMeter";
import { isBarReplaced, isDrawerOpen } from "../frame/drawer";
import { hostNameOf } from "../hosts/hosts";
import { ChainButtons } from "../review/HandOffs";
import { Avatar } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { SessionCost } from "../usage/SessionCost";
import { WorktreeFact } from "../work/WorkTab";
import { Activity } from "./Activity";
import { FamilyFacts } from "./Family";
import { PERMISSION_MODES } from "./permissionModes";
import { SessionActions } from "./SessionActions";
import { agentName, isShell } from "./state";

export function SessionHeader({ session }: { session: Session }) {
  const [isUnfolded, setUnfolded] = useState(false);
  const waiting = waitingCount.value;
  useLayoutEffect(() => {
    isBarReplaced.value = true;
    return () => {
      isBarReplaced.value = false;
    };
  }, []);
  return (
    <header class="session-header" data-unfolded={isUnfolded}>
      <div class="session-menu">
        <IconButton
          icon={Menu}
          label="Menu"
          onClick={() => {
            isDrawerOpen.value = true;
          }}
        />
        {waiting > 0 && (
          <span class="badge warning" title={`${waiting} waiting`}>
            {waiting}
          </span>
        )}
      </div>
      <Avatar persona={session.persona} shell={isShell(session)} />
      <div class="session-name">
        <h1 class="truncate">{session.title}</h1>
        <Activity session={session} />
        {session.permission_mode === "bypassPermissions" && (
          <ShieldOff class="session-danger" role="img" aria-label="Permission checks off" />
        )}
        <button
          type="button"
          class="session-unfold"
          aria-label="About this session"
          aria-expanded={isUnfolded}
          onClick={() => setUnfolded(!isUnfolded)}
        >
          <ChevronDown />
        </button>
      </div>
      <Facts session={session} />
      {canOperate && !isShell(session) && <SessionMeters session={session} />}
      <SessionActions session={session} />
    </header>
  );
}

function Facts({ session }: { session: Session }) {
  const model = session.model || session.launch_model;
  const mode = PERMISSION_MODES.find(({ id }) => id === session.permission_mode);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, which keys must reach
    <ul class="session-facts" tabIndex={0}>
      {session.permission_mode === "bypassPermissions" && (
        <li class="badge error" title="It edits files and runs commands without asking">
          <ShieldOff /> Permission checks off
        </li>
      )}
      {session.sandbox_auto_allow && (
        <li class="badge warning" title="Its shell commands run in the sandbox, without asking">
          <Box /> Sandboxed, no questions
        </li>
      )}
      {session.sandbox && !session.sandbox_auto_allow && (
        <li class="badge success" title="Its shell commands run in Claude Code's sandbox">
          <Box /> Sandboxed
        </li>
      )}
      {session.mode === "attach" && (
        <li class="badge info" title="Claude Code's background service runs this agent">
          <Plug /> Attached
        </li>
      )}
      {session.archived && <li class="badge">Archived</li>}
      {session.polling && !isShell(session) && (
        <li class="badge info" title="When idle, it takes the oldest task for its persona">
          <ListChecks /> Polling
        </li>
      )}
      {!isShell(session) && session.budget_usd !== null && (
        <CapMeter session={session} cap={session.budget_usd} />
      )}
      <FamilyFacts session={session} />
      <ChainButtons session={session} />
      <li title={session.persona?.role}>{agentName(session)}</li>
      {model && !isShell(session) && (
        <li title={session.model ? "Acting model" : "Model asked for; it has not answered yet"}>
          <Cpu /> {model}
        </li>
      )}
      {mode && !isShell(session) && (
        <li title="Permission mode">
          <Shield /> {mode.name}
        </li>
      )}
      {session.account_name && (
        <li title="Account">
          <CircleUserRound /> {session.account_name}
        </li>
      )}
      {session.host_id && (
        <li title="Host">
          <Server /> {hostNameOf(session)}
        </li>
      )}
      <li title={session.cwd}>
        <Folder /> {session.project_name}
      </li>
      <WorktreeFact session={session} />
      {!isShell(session) && session.budget_usd === null && <SessionCost sessionId={session.id} />}
    </ul>
  );
}
