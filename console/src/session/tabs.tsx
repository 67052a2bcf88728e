import {
  FileDiff,
  FileStack,
  GitMerge,
  type LucideIcon,
  MessagesSquare,
  SquareChevronRight,
  SquareTerminal,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { read } from "../api/client";
import type { Session } from "../api/types";
import { SessionArtifacts } from "../artifacts/ArtifactGallery";
import { canOperate } from "../bootstrap";
import { ConversationView } from "../conversation/ConversationView";
import type { Spot } from "../conversation/feed";
import { ReplyBox } from "../conversation/ReplyBox";
import { DiffTab } from "../review/DiffTab";
import { useResource } from "../state/resource";
import { Empty } from "../ui/Page";
import { worktreeOf } from "../work/store";
import { WorkTab } from "../work/WorkTab";
import { ShellTab } from "./ShellTab";
import { conversationOf, isShell } from "./state";

export interface Tab {
  /** Its value in the address, as `?tab=`. */
  id: string;
  label: string;
  icon: LucideIcon;
  /** It covers the terminal, which stays connected underneath. */
  component?: ComponentType<{ session: Session }>;
  isOffered?(session: Session): boolean;
}

export const CONVERSATION: Tab = {
  id: "conversation",
  label: "Conversation",
  icon: MessagesSquare,
  component: ({ session }) => (
    <div class="conversation-tab">
      <Conversation key={session.claude_session_id} session={session} />
      <ReplyBox session={session} />
    </div>
  ),
  isOffered: (session) => canOperate && Boolean(conversationOf(session)),
};

export const TERMINAL: Tab = { id: "terminal", label: "Terminal", icon: SquareTerminal };

/** The tabs of a session's page, in order. */
export const TABS: Tab[] = [
  TERMINAL,
  CONVERSATION,
  {
    id: "diff",
    label: "Diff",
    icon: FileDiff,
    component: DiffTab,
    isOffered: (session) => canOperate && session.status !== "new",
  },
  {
    id: "work",
    label: "Work",
    icon: GitMerge,
    component: WorkTab,
    isOffered: (session) => Boolean(worktreeOf(session)),
  },
  {
    id: "shell",
    label: "Shell",
    icon: SquareChevronRight,
    component: ShellTab,
    isOffered: (session) => Boolean(worktreeOf(session)) && !isShell(session),
  },
  {
    id: "artifacts",
    label: "Artifacts",
    icon: FileStack,
    component: SessionArtifacts,
    isOffered: (session) => canOperate && Boolean(conversationOf(session)),
  },
];

const BLANK_FORK =
  "This fork remembers the conversation that it was made from. Send it a message, and the earlier ones show here too.";

function Conversation({ session }: { session: Session }) {
  const id = session.claude_session_id ?? "";
  const [spot, setSpot] = useState<Spot>({});
  const [isWritten, setWritten] = useState(false);
  // The CLI writes no transcript before the first message.
  const load = async () => {
    const { place } = await read("/claude-sessions/{sid}", { path: { sid: id } });
    setWritten(Boolean(place));
    return true;
  };
  const { data, error } = useResource(id, load, ["history"]);

  if (isWritten && error.value?.code !== "NOT_FOUND")
    return <ConversationView conversationId={id} spot={spot} onSpot={setSpot} startAtEnd />;
  if (!data.value && !error.value) return null;
  const blank = session.mode === "fork" ? BLANK_FORK : "No transcript to show yet.";
  return <Empty icon={MessagesSquare}>{error.value?.message ?? blank}</Empty>;
}
