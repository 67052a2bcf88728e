import type { Schemas } from "../api/types";
import "./search.css";
import { Bot, Folder, Search, SearchX } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { CommitHits, isCommitHash } from "../blame/CommitHits";
import { titleOf } from "../history/Facts";
import { FilterBar, folderName, useFilters } from "../history/filters";
import { conversationPath } from "../history/links";
import { usePages } from "../history/paging";
import { Button } from "../ui/Button";
import { formatMoment } from "../ui/Elapsed";
import { SelectField } from "../ui/Field";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { Marked, SearchBox } from "./SearchBox";

type Hit = Schemas["Hit"];

const TYPING_PAUSE_MS = 150;
const KINDS = [
  { id: "", name: "Everything" },
  { id: "title", name: "Titles" },
  { id: "user,command", name: "Prompts" },
  { id: "assistant,thinking", name: "Replies" },
  { id: "tool_call", name: "Tool calls" },
  { id: "tool_result", name: "Tool output" },
];
const KIND_NAMES: Record<Hit["kind"], string> = {
  title: "Title",
  user: "Prompt",
  command: "Command",
  assistant: "Reply",
  thinking: "Thinking",
  tool_call: "Tool call",
  tool_result: "Tool output",
  notice: "Notice",
};

export function SearchPage() {
  const { get, set, query } = useFilters();
  const [typed, setTyped] = useState(get("q"));
  const { items, error, more } = usePages("/search", { query }, ["search"]);
  // The last hits stay while the next are on their way, so that typing does not flicker.
  const shown = useRef(items);
  shown.current = items ?? (error ? undefined : shown.current);

  useEffect(() => {
    const timer = setTimeout(() => set({ q: typed }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  return (
    <Page
      title="Search"
      lead="Titles, then prompts, replies, tool calls and their output, newest first."
    >
      <div class="search-controls">
        <SearchBox label="Search every conversation" value={typed} onValue={setTyped} />
        <FilterBar>
          <SelectField
            label="In"
            value={get("kind")}
            options={KINDS}
            onValue={(kind) => set({ kind })}
          />
        </FilterBar>
        {get("conversation") && (
          <Notice
            tone="info"
            actions={<Button onClick={() => set({ conversation: "" })}>Search them all</Button>}
          >
            Only one conversation is being searched.
          </Notice>
        )}
      </div>
      <ErrorNotice error={error} />
      {isCommitHash(get("q").trim()) && <CommitHits hash={get("q").trim()} />}
      {!get("q") && (
        <Empty icon={Search}>
          Type words, a path, an identifier or a commit's hash. Put "quotes" around words that must
          follow each other.
        </Empty>
      )}
      {get("q") && items?.length === 0 && !isCommitHash(get("q").trim()) && (
        <Empty icon={SearchX}>No message has all of these words.</Empty>
      )}
      <ul class="link-rows" aria-label="Results">
        {shown.current?.map((hit) => (
          <HitRow
            key={`${hit.claude_session_id} ${hit.agent_id} ${hit.message_id} ${hit.kind}`}
            hit={hit}
          />
        ))}
      </ul>
      {more}
    </Page>
  );
}

function HitRow({ hit }: { hit: Hit }) {
  const found = [...hit.snippet].slice(...(hit.marks[0] ?? [0, 0])).join("");
  const isTitle = hit.kind === "title";
  const spot = isTitle ? {} : { agent: hit.agent_id, message: hit.message_id, found };
  return (
    <li>
      <Link href={conversationPath(hit.claude_session_id, spot)}>
        <div class="link-row-title">
          <strong class="truncate">
            {isTitle ? <Marked text={hit.snippet} marks={hit.marks} /> : titleOf(hit)}
          </strong>
          <time dateTime={hit.at}>{formatMoment(hit.at)}</time>
        </div>
        {!isTitle && (
          <p class={`snippet ${hit.kind.startsWith("tool") ? "mono" : ""}`}>
            <Marked text={hit.snippet} marks={hit.marks} />
          </p>
        )}
        <div class="history-facts">
          <span class="badge">{hit.tool || KIND_NAMES[hit.kind]}</span>
          <span title={hit.cwd}>
            <Folder /> {hit.project_name || folderName(hit.cwd)}
          </span>
          {hit.agent_id && (
            <span>
              <Bot /> Sub-agent
            </span>
          )}
        </div>
      </Link>
    </li>
  );
}
