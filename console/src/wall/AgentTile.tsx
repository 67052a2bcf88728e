import "./agent-tile.css";
import { CirclePause, Columns2, FileDiff, GitBranch, MailWarning } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import type { Schemas, Session } from "../api/types";
import { need } from "../attention/waiting";
import { bootstrap, canOperate } from "../bootstrap";
import { ReplyBox } from "../conversation/ReplyBox";
import { CardGroup } from "../inbox/CardGroup";
import { type Group, groupKey } from "../inbox/groups";
import { MarkRead } from "../inbox/MarkRead";
import { TurnAnswer } from "../inbox/TurnAnswer";
import { Activity } from "../session/Activity";
import { agentName, isRunning, isShell } from "../session/state";
import { addPane } from "../split/layout";
import { Avatar } from "../ui/Avatar";
import { IconButton } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { LIST_PRICE, price } from "../usage/figures";
import { TileConflict } from "../work/Conflicts";
import { urgency } from "./members";
import type { ScreenFeed } from "./screens";

interface TileProps {
  session: Session;
  facts?: Schemas["TileFacts"];
  /** Its cards, each with the identical ones of the other tiles. */
  groups: Group[];
  place: number;
  feed: ScreenFeed;
}

export function AgentTile(props: TileProps) {
  const { session, groups } = props;
  const footer = useRef<HTMLElement>(null);
  // A card takes the reply box's room, but not from someone who is typing in it.
  const isReplying = footer.current?.contains(document.activeElement);
  const takesReply = canOperate && isRunning(session) && !isShell(session);
  return (
    <section
      class="agent-tile"
      aria-label={session.title}
      data-tile={session.id}
      data-urgency={urgency(session)}
    >
      <Heading {...props} />
      <TileConflict session={session} />
      <Body {...props} />
      {takesReply && (groups.length === 0 || isReplying) && (
        <footer ref={footer}>
          <ReplyBox session={session} compact />
        </footer>
      )}
    </section>
  );
}

function Heading({ session, facts }: TileProps) {
  const [, navigate] = useLocation();
  const since = isRunning(session) ? session.activity_since : session.stopped_at;
  const owner = session.owner !== bootstrap.me.username && session.owner;
  const about = [agentName(session), session.project_name, owner].filter(Boolean).join(" · ");
  function openBeside() {
    addPane(session.id);
    navigate("/split");
  }
  return (
    <header>
      <Avatar persona={session.persona} shell={isShell(session)} />
      <h2 class="truncate" title={session.title}>
        <Link href={`/sessions/${session.id}`}>{session.title}</Link>
      </h2>
      <p class="agent-tile-about truncate" title={about}>
        {about}
      </p>
      <IconButton icon={Columns2} label="Open side by side" onClick={openBeside} />
      <div class="agent-tile-facts">
        <Activity session={session} />
        <Elapsed since={need(session)?.since ?? since ?? session.created_at} />
        {session.queue_paused && session.queued_prompts > 0 && (
          <CirclePause role="img" aria-label="Its queue is paused" />
        )}
        {session.undelivered_prompts > 0 && (
          <MailWarning role="img" aria-label="A prompt may not have arrived" />
        )}
        <span class="agent-tile-branch" title={facts?.branch ?? undefined}>
          {facts?.branch && <GitBranch role="img" aria-label="Branch" />}
          <span class="truncate">{facts?.branch}</span>
        </span>
        {facts && facts.totals.requests > 0 && (
          <span title={`At ${LIST_PRICE}`}>{price(facts.totals)}</span>
        )}
      </div>
    </header>
  );
}

function Body({ session, facts, groups, place, feed }: TileProps) {
  const [group, ...later] = groups;
  const turn = session.last_turn;
  if (group) {
    return (
      <div class="agent-tile-body agent-tile-cards">
        <CardGroup key={groupKey(group[0])} cards={group} place={place} inTile />
        {later.length > 0 && <Link href="/inbox">{later.length} more after this</Link>}
      </div>
    );
  }
  const isAtRest = !isRunning(session) || (session.activity === "idle" && !isShell(session));
  if (session.preparing)
    return <p class="agent-tile-body quiet">{session.waiting_for ?? "Preparing the launch…"}</p>;
  if (isAtRest && turn && (isRunning(session) || session.unread)) {
    // The session's row comes first, with only the start of the answer.
    const answer = facts?.turn_id === turn.id ? facts.answer : turn.answer;
    return <LastAnswer session={session} turn={{ ...turn, answer }} place={place} />;
  }
  if (isRunning(session)) return <Screen key={session.pid} sessionId={session.id} feed={feed} />;
  return <p class="agent-tile-body quiet">{session.exit_message || "It has stopped."}</p>;
}

interface AnswerProps {
  session: Session;
  turn: NonNullable<Session["last_turn"]>;
  place: number;
}

function LastAnswer({ session, turn, place }: AnswerProps) {
  return (
    <>
      <TurnAnswer class="agent-tile-body" answer={turn.answer} error={turn.error} />
      {session.unread && (
        <div class="actions" data-turn={turn.id}>
          <MarkRead sessionId={session.id} turnId={turn.id} place={place} />
          {canOperate && (
            <Link class="button quiet" href={`/sessions/${session.id}?tab=diff`}>
              <FileDiff /> Review
            </Link>
          )}
        </div>
      )}
    </>
  );
}

function Screen({ sessionId, feed }: { sessionId: number; feed: ScreenFeed }) {
  const screen = useRef<HTMLDivElement>(null);
  useEffect(() => (screen.current ? feed.follow(sessionId, screen.current) : undefined), []);
  return (
    <div class="agent-tile-screen" ref={screen}>
      <pre>{feed.text(sessionId)}</pre>
      <Link href={`/sessions/${sessionId}`} aria-label="Open its terminal" />
    </div>
  );
}
