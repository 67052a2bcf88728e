import "./card-group.css";
import { BellRing, Bot, Layers } from "lucide-preact";
import { useId } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Card, Session } from "../api/types";
import { bootstrap } from "../bootstrap";
import { sessionById } from "../state/collections";
import { Avatar } from "../ui/Avatar";
import { Elapsed } from "../ui/Elapsed";
import { CardForm } from "./CardForm";
import { idsOf } from "./groups";

interface CardGroupProps {
  /** One of `groupCards`' groups. An answer covers these cards, and no other. */
  cards: readonly Card[];
  /** Changes whenever the group moves on the page. */
  place?: unknown;
  /** Leaves out the frame, and a single card's session, which the tile around it has. */
  inTile?: boolean;
  onFocusIn?(): void;
}

/** One card, or identical ones as one, with the answers. */
export function CardGroup({ cards, place, inTile, onFocusIn }: CardGroupProps) {
  const titleId = useId();
  const [card] = cards;
  if (!card) return null;
  const session = sessionById(card.session_id);
  const isSingle = cards.length === 1;
  const isCompact = !inTile && Boolean(card.details.command);
  return (
    <article
      class={`inbox-card ${inTile ? "in-tile" : ""} ${isCompact ? "compact" : ""}`}
      tabIndex={-1}
      aria-labelledby={titleId}
      data-card={idsOf(cards)}
      onFocusIn={onFocusIn}
    >
      <header>
        {!inTile && <GroupAvatar session={session} isSingle={isSingle} />}
        <h2 id={titleId}>{card.title}</h2>
        {card.details.agent && (
          <span class="badge info" title="A sub-agent asks">
            <Bot /> {card.details.agent}
          </span>
        )}
        <p class="truncate">
          {isSingle ? (
            !inTile && <Asker session={session} withProject />
          ) : (
            <>
              {cards.length} identical{session && ` · ${session.project_name}`}
            </>
          )}
        </p>
        <Elapsed since={card.created_at} />
      </header>
      <CardForm cards={[card, ...cards.slice(1)]} place={place}>
        {!isSingle && (
          <ul class="card-askers" aria-label="Asked by">
            {cards.map(({ id, session_id }) => (
              <li key={id} class="truncate">
                <Asker session={sessionById(session_id)} />
              </li>
            ))}
          </ul>
        )}
        {!inTile && card.held_ids.length > 0 && (
          <ul class="card-askers" aria-label="Paused">
            {card.held_ids.map((id) => (
              <li key={id} class="truncate">
                <Asker session={sessionById(id)} />
              </li>
            ))}
          </ul>
        )}
      </CardForm>
    </article>
  );
}

function GroupAvatar({ session, isSingle }: { session?: Session; isSingle: boolean }) {
  if (session && isSingle) return <Avatar persona={session.persona} />;
  return <span class="avatar">{isSingle ? <BellRing /> : <Layers />}</span>;
}

function Asker({ session, withProject }: { session?: Session; withProject?: boolean }) {
  if (!session) return <>Commander</>;
  const owner = session.owner !== bootstrap.me.username && session.owner;
  return (
    <>
      <Link href={`/sessions/${session.id}`}>{session.title}</Link>
      {withProject && ` · ${session.project_name}`}
      {owner && ` · ${owner}`}
    </>
  );
}
