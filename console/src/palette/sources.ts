import {
  ArrowRightToLine,
  Keyboard,
  type LucideIcon,
  MessageSquare,
  Plus,
  UserRound,
} from "lucide-preact";
import { h } from "preact";
import { read } from "../api/client";
import type { Session } from "../api/types";
import { hasOthers, onlyMine, setOnlyMine } from "../attention/mine";
import { unreadSessions } from "../attention/unread";
import { need, waitingSessions } from "../attention/waiting";
import { canOperate, serverPath } from "../bootstrap";
import { isLinked, pages } from "../frame/pages";
import { conversationPath } from "../history/links";
import { launchableAgents } from "../launcher/agents";
import { openLauncher } from "../launcher/Launcher";
import { promptsAtHand, promptsFound } from "../library/palette";
import { agentName, displayState, isShell, runningFirst, STATE_LABELS } from "../session/state";
import { sessions } from "../state/collections";
import { Avatar } from "../ui/Avatar";
import type { Entry, Source } from "./entries";
import { goToNextWaiting, overlay } from "./shortcuts";

const glyph = (icon: LucideIcon) => h(icon, {});

function sessionEntry(session: Session): Entry {
  const state = need(session)?.why || STATE_LABELS[displayState(session)];
  return {
    label: session.title,
    detail: `${state} · ${agentName(session)} · ${session.project_name}`,
    icon: h(Avatar, { persona: session.persona, shell: isShell(session) }),
    run: ({ navigate }) => navigate(`/sessions/${session.id}`),
  };
}

function commands(): Entry[] {
  const offered: (Entry | false)[] = [
    canOperate && { label: "New session", icon: glyph(Plus), run: () => openLauncher() },
    {
      label: "Next waiting or unread session",
      icon: glyph(ArrowRightToLine),
      run: goToNextWaiting,
    },
    hasOthers.value && {
      label: onlyMine.value ? "Show everyone's sessions" : "Show only my sessions",
      icon: glyph(UserRound),
      run: () => setOnlyMine(!onlyMine.value),
    },
    {
      label: "Keyboard shortcuts",
      icon: glyph(Keyboard),
      run() {
        overlay.value = "help";
      },
    },
  ];
  return offered.filter((entry) => entry !== false);
}

async function searchOlderSessions(query: string): Promise<Entry[]> {
  if (query.length < 3) return [];
  const { results } = await read("/sessions", {
    query: { q: query, dismissed: "false", limit: "10" },
  });
  const atHand = new Set(sessions.data.value?.map(({ id }) => id));
  return results.filter(({ id }) => !atHand.has(id)).map(sessionEntry);
}

async function searchConversations(query: string): Promise<Entry[]> {
  if (!canOperate || query.length < 3) return [];
  const { results } = await read("/search", { query: { q: query, limit: "5" } });
  return results.map(({ claude_session_id, agent_id, message_id, title, snippet }) => ({
    label: title || "Untitled",
    detail: snippet,
    icon: glyph(MessageSquare),
    run: ({ navigate }) =>
      navigate(conversationPath(claude_session_id, { agent: agent_id, message: message_id })),
  }));
}

/** What the palette offers, in the order that it shows with nothing typed. */
export const sources: Source[] = [
  { title: "Needs you", entries: () => waitingSessions.value.map(sessionEntry) },
  { title: "Finished", entries: () => unreadSessions.value.map(sessionEntry) },
  {
    title: "Sessions",
    entries: () =>
      (sessions.data.value ?? [])
        .filter((session) => !waitingSessions.value.includes(session) && !session.dismissed_at)
        .filter((session) => !unreadSessions.value.includes(session))
        .sort(runningFirst)
        .map(sessionEntry),
  },
  { title: "Commands", entries: commands },
  promptsAtHand,
  {
    title: "Pages",
    entries: () =>
      pages.filter(isLinked).map(({ path, label, icon, component }) => ({
        label,
        icon: glyph(icon),
        run: ({ navigate }) => (component ? navigate(path) : location.assign(serverPath(path))),
      })),
  },
  {
    title: "Launch",
    entries: () =>
      (canOperate ? launchableAgents() : []).map((agent) => ({
        label: `Launch ${agent.name}`,
        icon: h(Avatar, agent),
        run: () => openLauncher({ agent }),
      })),
  },
  { title: "Older sessions", search: searchOlderSessions },
  promptsFound,
  { title: "Conversations", search: searchConversations },
];
