import "./wall.css";
import { Eye, LayoutGrid, Plus } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { list } from "../api/client";
import type { Schemas, Session } from "../api/types";
import { shownSessions } from "../attention/mine";
import { cardsToAnswer, isNotice, shownCards, shownNotices } from "../attention/waiting";
import { canOperate } from "../bootstrap";
import { Readiness, Welcome } from "../home/Welcome";
import { type Group, groupCards } from "../inbox/groups";
import { openLauncher } from "../launcher/Launcher";
import { isRunning } from "../session/state";
import { projects, sessionById, sessions } from "../state/collections";
import { useLiveList } from "../state/liveList";
import { Button } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { plural } from "../ui/words";
import { AgentTile } from "./AgentTile";
import { Filters, filters, passesFilters } from "./Filters";
import { urgency, wallSessions } from "./members";
import { ScreenFeed } from "./screens";
import { useSteadyOrder } from "./steadyOrder";

/** One array for all, so that a tile whose session has not changed is not drawn again. */
const NO_CARDS: Group[] = [];

export function WallPage() {
  const known = sessions.data.value;
  if (!known || !projects.data.value) {
    return <ErrorNotice error={sessions.error.value ?? projects.error.value} />;
  }
  if (canOperate && known.length === 0) return <Welcome />;

  const members = wallSessions.value;
  const shown = members.filter(passesFilters);
  const hidden = members.filter((session) => !shown.includes(session));
  const sessionless = [...cardsToAnswer.value, ...shownNotices.value].find(
    (card) => !card.session_id,
  );
  return (
    <div class="wall">
      <Page
        title="Overview"
        lead={<Summary hidden={hidden} />}
        actions={members.length > 0 && <Filters sessions={members} />}
      >
        {canOperate && <Readiness />}
        {sessionless && (
          <Notice tone={isNotice(sessionless) ? "info" : "warning"}>
            {sessionless.title}.{" "}
            <Link href={`/inbox?card=${sessionless.id}`}>Open it in the inbox</Link>
          </Notice>
        )}
        {members.length === 0 ? (
          <NobodyHere />
        ) : (
          <Tiles key={JSON.stringify(filters.value)} wanted={shown} />
        )}
      </Page>
    </div>
  );
}

function Summary({ hidden }: { hidden: Session[] }) {
  const running = shownSessions.value.filter(isRunning);
  const archived = running.filter((session) => session.archived).length;
  const count = (kind: string) => wallSessions.value.filter((one) => urgency(one) === kind).length;
  const missed = hidden.filter(urgency).length;
  const clear = () => {
    filters.value = {};
  };
  return (
    <>
      {running.length} running{archived > 0 && ` (${archived} archived)`},{" "}
      {count("blocked") || "none"} waiting for an answer
      {count("unread") > 0 && `, ${count("unread")} unread`}.{" "}
      {hidden.length > 0 && (
        <button type="button" class="wall-clear" onClick={clear}>
          Show {plural(hidden.length, "hidden session")}
          {missed > 0 && ` (${missed} for you)`}
        </button>
      )}
    </>
  );
}

function NobodyHere() {
  if (!canOperate) {
    return <Empty icon={Eye}>When an operator starts a session, you can watch it here.</Empty>;
  }
  return (
    <Empty icon={LayoutGrid}>
      Each running agent has a tile here, with its screen or its last answer.
      <Button variant="primary" icon={Plus} onClick={() => openLauncher()}>
        Start an agent
      </Button>
    </Empty>
  );
}

function Tiles({ wanted }: { wanted: Session[] }) {
  const grid = useRef<HTMLDivElement>(null);
  const [feed] = useState(() => new ScreenFeed());
  useEffect(() => feed.open(), []);
  const facts = useLiveList<Schemas["TileFacts"]>("wall", {
    name: "wall",
    load: () => list("/wall"),
    key: ({ session_id }) => session_id,
  }).data.value;
  const order = useSteadyOrder(wanted, grid);
  // An answer in a tile covers no agent that the filters hide.
  const ids = new Set<number | null>(wanted.map(({ id }) => id));
  const groups = groupCards(shownCards.value.filter((card) => ids.has(card.session_id)));
  const groupsOf = ({ id }: Session) => {
    const own = groups.filter((group) => group.some((card) => card.session_id === id));
    return own.length > 0 ? own : NO_CARDS;
  };
  return (
    <div class="wall-grid" ref={grid}>
      {order.map((session, place) => (
        <AgentTile
          key={session.id}
          session={sessionById(session.id) ?? session}
          facts={facts?.find(({ session_id }) => session_id === session.id)}
          groups={groupsOf(session)}
          place={place}
          feed={feed}
        />
      ))}
    </div>
  );
}
