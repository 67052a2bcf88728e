import {
  Bot,
  FilePen,
  FilePlus,
  FileText,
  Globe,
  ListChecks,
  LoaderCircle,
  type LucideIcon,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-preact";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Diff } from "./Diff";
import { Fold, Images } from "./Fold";
import type { RowProps } from "./feed";

const ICONS = new Map<string, LucideIcon>([
  ["Agent", Bot],
  ["Task", Bot],
  ["Bash", SquareTerminal],
  ["Edit", FilePen],
  ["MultiEdit", FilePen],
  ["Write", FilePlus],
  ["Read", FileText],
  ["Glob", Search],
  ["Grep", Search],
  ["WebFetch", Globe],
  ["WebSearch", Globe],
  ["TodoWrite", ListChecks],
]);

export function ToolCall(props: RowProps) {
  const { feed, row, agents, onAgent } = props;
  const { entry, result = entry } = row;
  const agent = agents.find(
    ({ agent_id, tool_id }) =>
      agent_id === result.agent_id || (tool_id && tool_id === entry.tool_id),
  );
  const toAgent = agent && (
    <Button variant="quiet" onClick={() => onAgent(agent.agent_id)}>
      Open sub-agent
    </Button>
  );
  return (
    <>
      <Fold
        feed={feed}
        id={entry.id}
        icon={ICONS.get(entry.tool) ?? Wrench}
        name={entry.tool || "Result"}
        line={<code>{entry.text}</code>}
        isError={result.is_error}
        aside={toAgent}
      >
        <CallDetail {...props} />
      </Fold>
      <Images urls={feed.imageUrls(result)} />
    </>
  );
}

function CallDetail({ feed, row }: RowProps) {
  const resource = feed.detail(row);
  const detail = resource.data.value;
  if (resource.error.value) return <ErrorNotice error={resource.error.value} />;
  if (!detail) return <LoaderCircle class="spin" role="img" aria-label="Loading" />;
  return (
    <>
      {detail.patch ? <Diff patch={detail.patch} /> : <Plain text={detail.text} />}
      <Plain text={detail.output} />
      {detail.is_cut && <small>This is cut short. The transcript's file has the rest.</small>}
    </>
  );
}

function Plain({ text }: { text: string }) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
  return text ? <pre tabIndex={0}>{text}</pre> : null;
}
