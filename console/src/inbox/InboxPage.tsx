import "./inbox.css";
import { Bell, CheckCheck } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Link, useSearchParams } from "wouter-preact";
import type { Card } from "../api/types";
import { MineFilter } from "../attention/MineFilter";
import { shownSessions } from "../attention/mine";
import { unreadSessions } from "../attention/unread";
import { isNotice, need, shownCards } from "../attention/waiting";
import { canOperate } from "../bootstrap";
import { RuleOffers } from "../rules/RuleOffers";
import { SessionLink } from "../session/SessionLink";
import { isRunning } from "../session/state";
import { cards, sessions } from "../state/collections";
import { Button } from "../ui/Button";
import { offerFocus } from "../ui/focus";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { plural } from "../ui/words";
import { CardGroup } from "./CardGroup";
import { FinishedTurns } from "./FinishedTurns";
import { groupCards, groupKey, idsOf } from "./groups";
import { NotificationsDialog } from "./NotificationsDialog";

export function InboxPage() {
  const [settingUp, setSettingUp] = useState(false);
  const linkedId = Number(useSearchParams()[0].get("card"));
  const pending = cards.data.value;
  if (!pending || !sessions.data.value) {
    return <ErrorNotice error={cards.error.value ?? sessions.error.value} />;
  }

  // A notification's card shows, whatever the filter.
  const shown = pending.filter((card) => card.id === linkedId || shownCards.value.includes(card));
  const others = shownSessions.value.filter(
    (session) => isRunning(session) && !need(session) && !session.unread && !session.archived,
  );
  const actions = (
    <div class="actions">
      <MineFilter />
      {canOperate && (
        <Button icon={Bell} aria-haspopup="dialog" onClick={() => setSettingUp(true)}>
          Notifications
        </Button>
      )}
    </div>
  );
  const finished = unreadSessions.value.length;
  return (
    <Page
      class="inbox-page"
      title="Inbox"
      lead={<span role="status">{summary(shown, finished)}</span>}
      actions={actions}
    >
      {linkedId > 0 && !shown.some(({ id }) => id === linkedId) && (
        <Notice tone="info">That card has been answered, or is no longer needed.</Notice>
      )}
      {(shown.length > 0 || !finished) && <CardList shown={shown} linkedId={linkedId} />}
      <FinishedTurns above={idsOf(shown)} />
      <RuleOffers limit={3} place={`${idsOf(shown)} ${finished}`} />
      {others.length > 0 && (
        <section>
          <h2>Running</h2>
          <div class="session-grid">
            {others.map((session) => (
              <SessionLink key={session.id} session={session} withProject />
            ))}
          </div>
        </section>
      )}
      {settingUp && <NotificationsDialog onClose={() => setSettingUp(false)} />}
    </Page>
  );
}

function summary(shown: Card[], finished: number): string {
  const notices = shown.filter(isNotice).length;
  const toAnswer = shown.length - notices;
  const sentences = [
    toAnswer ? `${toAnswer} to answer, oldest first.` : "Nothing to answer.",
    notices && `${plural(notices, "notice")}.`,
    finished && `${finished} finished.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function CardList({ shown, linkedId }: { shown: Card[]; linkedId: number }) {
  const list = useRef<HTMLDivElement>(null);
  const focusedIndex = useRef(-1);
  const groups = groupCards(shown);

  useEffect(() => {
    const linked = document.querySelector<HTMLElement>(`[data-card~="${linkedId}"]`);
    offerFocus(linked);
    linked?.scrollIntoView({ block: "nearest" });
  }, [linkedId]);

  // When the focused card goes, the keyboard moves to the next one, never onto a button.
  useLayoutEffect(() => {
    if (focusedIndex.current < 0 || document.activeElement !== document.body) return;
    const index = Math.min(focusedIndex.current, groups.length - 1);
    list.current?.querySelectorAll("article")[index]?.focus({ preventScroll: true });
  }, [groups.length]);

  return (
    <div class="cards" ref={list}>
      {groups.map((group, index) => (
        <CardGroup
          key={groupKey(group[0])}
          cards={group}
          place={idsOf(groups.slice(0, index).flat())}
          onFocusIn={() => {
            focusedIndex.current = index;
          }}
        />
      ))}
      {shown.length === 0 && (
        <Empty icon={CheckCheck}>
          Permission requests, questions, plans and finished turns arrive here.{" "}
          {sessions.data.value?.length === 0 && <Link href="/">Start a session</Link>}
        </Empty>
      )}
    </div>
  );
}
