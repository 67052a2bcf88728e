import { Select } from "../ui/Field";
import "./conversation.css";
import { ArrowDownToLine, ArrowLeft, LoaderCircle, MessagesSquare, Undo2 } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button, IconButton } from "../ui/Button";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { usePaced } from "../usage/paced";
import { Feed, type Spot, type SubAgent } from "./feed";
import { highlightInCurrentRow } from "./highlight";
import { MessageRow } from "./MessageRow";
import { useVirtualRows } from "./virtual";

const NEAR_END_PX = 40;

interface ViewProps {
  conversationId: string;
  spot: Spot;
  onSpot(spot: Spot): void;
  /** Opens at the latest message, as beside a live terminal. */
  startAtEnd?: boolean;
}

/** A conversation that follows its transcript. It fills its parent, which must have a height. */
export function ConversationView({ conversationId, spot, onSpot, startAtEnd }: ViewProps) {
  const agent = spot.agent ?? "";
  const agents =
    usePaced("/claude-sessions/{sid}/agents", { path: { sid: conversationId } }, ["transcripts"])
      .data.value?.results ?? [];
  // Each transcript that was opened stays in the page, so that coming back finds the same place.
  const visited = useMemo(() => new Map<string, Spot>(), [conversationId]);
  visited.set(agent, spot);

  return (
    <section class="conversation" aria-label="Conversation">
      {(agent || agents.length > 0) && <AgentBar agents={agents} agent={agent} onSpot={onSpot} />}
      <div class="transcripts">
        {[...visited].map(([id, spot]) => (
          <div key={`${conversationId} ${id}`} class="transcript" inert={id !== agent}>
            <Transcript {...{ conversationId, agents, spot, onSpot, startAtEnd }} />
          </div>
        ))}
      </div>
    </section>
  );
}

function Transcript({ conversationId, ...props }: ViewProps & { agents: SubAgent[] }) {
  const [feed] = useState(() => new Feed(conversationId, props.spot.agent ?? ""));
  useEffect(() => feed.follow(), [feed]);
  const unreadable = feed.unreadableLines.value;
  return (
    <>
      <ErrorNotice error={feed.reading.error.value} />
      {unreadable > 0 && (
        <Notice tone="warning">Lines that could not be read, and are left out: {unreadable}</Notice>
      )}
      <Rows feed={feed} {...props} />
    </>
  );
}

interface AgentBarProps {
  agents: SubAgent[];
  agent: string;
  onSpot(spot: Spot): void;
}

function AgentBar({ agents, agent, onSpot }: AgentBarProps) {
  return (
    <div class="agent-bar">
      {agent && (
        <Button variant="quiet" icon={ArrowLeft} onClick={() => onSpot({})}>
          Main conversation
        </Button>
      )}
      <Select
        label="Sub-agent"
        value={agent}
        options={[
          { id: "", name: `Sub-agents (${agents.length})` },
          ...agents.map(({ agent_id, name }) => ({ id: agent_id, name })),
        ]}
        onValue={(chosen) => onSpot({ agent: chosen })}
      />
    </div>
  );
}

interface RowsProps {
  feed: Feed;
  agents: SubAgent[];
  spot: Spot;
  startAtEnd?: boolean;
  onSpot(spot: Spot): void;
}

function Rows({ feed, agents, spot, startAtEnd, onSpot }: RowsProps) {
  const { message: target, found } = spot;
  const rows = feed.rows.value;
  const isLoading = !feed.reading.data.value && !feed.reading.error.value;
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualRows(scroller, rows.length);
  const staysAtEnd = useRef(Boolean(startAtEnd));
  const targetIndex = useMemo(
    () => rows.findIndex((row) => target && [row.entry.id, row.result?.id].includes(target)),
    [rows, target],
  );

  function goToEnd() {
    staysAtEnd.current = true;
    virtual.scrollToIndex(rows.length - 1, { align: "end" });
  }

  function noteScroll() {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    if (!isLoading) staysAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  useLayoutEffect(() => {
    if (staysAtEnd.current && rows.length) goToEnd();
  }, [rows.length]);

  useLayoutEffect(() => {
    const row = rows[targetIndex];
    if (!row) return;
    staysAtEnd.current = false;
    feed.setOpened(row.entry.id, true);
    virtual.scrollToIndex(targetIndex, { align: "start" });
  }, [targetIndex]);

  useEffect(() => {
    if (found && scroller.current) return highlightInCurrentRow(scroller.current, found);
  }, [targetIndex, found]);

  const items = virtual.getVirtualItems();
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="conversation-scroller" ref={scroller} tabIndex={0} onScroll={noteScroll}>
        <ol style={{ height: virtual.getTotalSize(), paddingTop: items[0]?.start }}>
          {items.map(({ index }) => {
            const row = rows[index];
            const isRewound = feed.isRewound(row);
            return (
              row && (
                <li
                  key={row.entry.id}
                  ref={virtual.measureElement}
                  data-index={index}
                  aria-current={index === targetIndex || undefined}
                  class={row.entry.is_sidechain && !feed.agent ? "sidechain" : undefined}
                  data-rewound={isRewound || undefined}
                >
                  {isRewound && !feed.isRewound(rows[index - 1]) && (
                    <p class="rewound-note">
                      <Undo2 /> Rewound: the agent no longer sees this part.
                    </p>
                  )}
                  <MessageRow {...{ feed, row, agents }} onAgent={(agent) => onSpot({ agent })} />
                </li>
              )
            );
          })}
        </ol>
        {feed.reading.data.value && !rows.length && (
          <Empty icon={MessagesSquare}>
            {feed.isTorn.value
              ? "The transcript ends in an unfinished line."
              : "Nothing has been said yet."}
          </Empty>
        )}
      </div>
      <div class="conversation-corner">
        {isLoading && <LoaderCircle class="spin" role="img" aria-label="Loading" />}
        {(items.at(-1)?.index ?? 0) < rows.length - 1 && (
          <IconButton icon={ArrowDownToLine} label="Go to the end" onClick={goToEnd} />
        )}
      </div>
    </>
  );
}
