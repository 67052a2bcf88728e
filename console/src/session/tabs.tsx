import {
  FileDiff,
  FileStack,
  type LucideIcon,
  MessagesSquare,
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
import { DiffTab } from "../review/DiffTab";
import { useResource } from "../state/resource";
import { Empty } from "../ui/Page";
import { conversationOf } from "./state";

export interface Tab {
  /** Its value in the address, as `?tab=`. */
  id: string;
  label: string;
  icon: LucideIcon;
  /** It covers the terminal, which stays connected underneath. */
  component?: ComponentType<{ session: Session }>;
  isOffered?(session: Session): boolean;
}

export const TERMINAL: Tab = { id: "terminal", label: "Terminal", icon: SquareTerminal };

/** The tabs of a session's page, in order. */
export const TABS: Tab[] = [
  TERMINAL,
  {
    id: "conversation",
    label: "Conversation",
    icon: MessagesSquare,
    component: ({ session }) => (
      <Conversation key={session.claude_session_id} id={session.claude_session_id ?? ""} />
    ),
    isOffered: (session) => canOperate && Boolean(conversationOf(session)),
  },
  {
    id: "diff",
    label: "Diff",
    icon: FileDiff,
    component: DiffTab,
    isOffered: (session) => canOperate && session.status !== "new",
  },
  {
    id: "artifacts",
    label: "Artifacts",
    icon: FileStack,
    component: SessionArtifacts,
    isOffered: (session) => canOperate && Boolean(conversationOf(session)),
  },
];

function Conversation({ id }: { id: string }) {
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
  return (
    <Empty icon={MessagesSquare}>{error.value?.message ?? "No transcript to show yet."}</Empty>
  );
}
