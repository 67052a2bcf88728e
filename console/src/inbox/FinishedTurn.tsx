import "./finished.css";
import { FileDiff, Reply } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Session } from "../api/types";
import { ENDINGS } from "../attention/unread";
import { bootstrap, canOperate } from "../bootstrap";
import { ReplyBox } from "../conversation/ReplyBox";
import { Avatar } from "../ui/Avatar";
import { Button } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { plural } from "../ui/words";
import { dollars, LIST_PRICE } from "../usage/figures";
import { baseOf, useWorktreeOf } from "../work/store";
import { MarkRead } from "./MarkRead";
import { TurnAnswer } from "./TurnAnswer";
import { type DiffSize, useTurnFacts } from "./turnFacts";

type LastTurn = NonNullable<Session["last_turn"]>;

interface FinishedTurnProps {
  session: Session;
  /** Changes whenever it moves on the page. */
  place?: unknown;
}

/** A session's last turn: its answer, the diff's size and its cost, with what to do about it. */
export function FinishedTurn({ session, place }: FinishedTurnProps) {
  const turn = session.last_turn;
  if (!turn) return null;
  const owner = session.owner !== bootstrap.me.username && session.owner;
  return (
    <article class="finished-turn" aria-label={session.title} tabIndex={-1}>
      <header>
        <Avatar persona={session.persona} />
        <h3 class="truncate">
          <Link href={`/sessions/${session.id}`}>{session.title}</Link>
        </h3>
        {turn.outcome !== "done" && (
          <span class={`badge ${turn.outcome === "failed" ? "error" : "warning"}`}>
            {ENDINGS[turn.outcome]}
          </span>
        )}
        <p class="truncate">
          {session.project_name}
          {owner && ` · ${owner}`}
        </p>
        <Elapsed since={turn.ended_at} />
      </header>
      <TurnBody key={turn.id} session={session} turn={turn} place={place} />
    </article>
  );
}

function TurnBody({ session, turn, place }: { session: Session; turn: LastTurn; place: unknown }) {
  const root = useRef<HTMLDivElement>(null);
  const { fullTurn, size } = useTurnFacts(session.id, turn, root);
  const worktree = useWorktreeOf(session);
  const landedOn = worktree?.state === "landed" && !worktree.uncommitted && baseOf(worktree);
  const [isReplying, setReplying] = useState(false);
  const review = `/sessions/${session.id}${canOperate && size?.files !== 0 ? "?tab=diff" : ""}`;

  function closeReply() {
    setReplying(false);
    root.current?.closest<HTMLElement>("[tabindex]")?.focus();
  }

  return (
    <div class="turn-body" ref={root} data-turn={session.unread ? turn.id : undefined}>
      {fullTurn?.prompt && fullTurn.prompt !== session.title && (
        <p class="turn-prompt truncate">{fullTurn.prompt}</p>
      )}
      <TurnAnswer answer={fullTurn?.answer ?? turn.answer} error={turn.error} />
      {isReplying && (
        // biome-ignore lint/a11y/noStaticElementInteractions: the key comes from the field inside
        <div
          onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && closeReply()}
        >
          <ReplyBox session={session} autoFocus compact />
        </div>
      )}
      <footer>
        {canOperate && !isReplying && (
          <Button icon={Reply} onClick={() => setReplying(true)}>
            Reply
          </Button>
        )}
        <Link href={review} class="button">
          <FileDiff /> Review
        </Link>
        {session.unread && <MarkRead sessionId={session.id} turnId={turn.id} place={place} />}
        <p class="turn-figures">
          {/* Once the base has its commits, the diff is empty. */}
          {landedOn ? <span>Landed on {landedOn}</span> : size && <Size size={size} />}
          {fullTurn && (
            <span title={`This turn, at ${LIST_PRICE}`}>
              {fullTurn.cost_usd === null ? "No price" : dollars(fullTurn.cost_usd)}
            </span>
          )}
        </p>
      </footer>
    </div>
  );
}

function Size({ size: { files, additions, deletions } }: { size: DiffSize }) {
  if (files === 0) return <span>No changes</span>;
  return (
    <span title="All that has changed since the launch">
      {plural(files, "file")} <ins>+{additions.toLocaleString()}</ins>{" "}
      <del>−{deletions.toLocaleString()}</del>
    </span>
  );
}
