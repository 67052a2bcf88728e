import { History, Search, Trash2 } from "lucide-preact";
import { Link } from "wouter-preact";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { type Conversation, Facts, titleOf } from "./Facts";
import { FilterBar, useFilters } from "./filters";
import { conversationPath } from "./links";
import { usePages } from "./paging";
import { StorageLine, useStorage } from "./Storage";

const PAGE_SIZE = 50;

export function HistoryPage() {
  const { get, set, query, params } = useFilters();
  const inTrash = Boolean(get("trashed"));
  const { items, error, more } = usePages(
    "/claude-sessions",
    { query: { limit: PAGE_SIZE, ...query } },
    ["history"],
  );
  const storage = useStorage();

  const actions = (
    <div class="actions">
      <Button
        icon={inTrash ? History : Trash2}
        onClick={() => set({ trashed: inTrash ? "" : "1" })}
      >
        {inTrash ? "History" : "Trash"}
      </Button>
      {!inTrash && (
        <Link class="button" href={`/search?${params}`}>
          <Search /> Search
        </Link>
      )}
    </div>
  );
  const lead = inTrash
    ? `A conversation here is purged after ${storage?.trash_retention_days ?? "some"} days.`
    : "Every conversation of every account, whether or not Commander launched it.";

  return (
    <Page title={inTrash ? "Trash" : "History"} lead={lead} actions={actions}>
      <div>
        <FilterBar />
        {storage && <StorageLine storage={storage} />}
      </div>
      <ErrorNotice error={error} />
      {!items && !error && <Empty icon={History}>Loading…</Empty>}
      {items?.length === 0 && (
        <Empty icon={inTrash ? Trash2 : History}>
          {params.size > Number(inTrash)
            ? "No conversation matches these filters."
            : `${inTrash ? "The trash is empty" : "No conversations yet"}.`}
        </Empty>
      )}
      {[...byDay(items ?? [])].map(([day, conversations]) => (
        <section key={day}>
          <h2>{day}</h2>
          <ul class="link-rows">
            {conversations.map((conversation) => (
              <ConversationRow key={conversation.claude_session_id} conversation={conversation} />
            ))}
          </ul>
        </section>
      ))}
      {more}
    </Page>
  );
}

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

function byDay(conversations: Conversation[]) {
  const days = new Map<string, Conversation[]>();
  for (const conversation of conversations) {
    const day = conversation.last_at ? DAY.format(new Date(conversation.last_at)) : "No date";
    days.set(day, [...(days.get(day) ?? []), conversation]);
  }
  return days;
}

function ConversationRow({ conversation }: { conversation: Conversation }) {
  const { claude_session_id, last_at } = conversation;
  return (
    <li>
      <Link href={conversationPath(claude_session_id)}>
        <div class="link-row-title">
          <strong class="truncate">{titleOf(conversation)}</strong>
          {last_at && <time dateTime={last_at}>{TIME.format(new Date(last_at))}</time>}
        </div>
        <Facts conversation={conversation} />
      </Link>
    </li>
  );
}
