import { Brain, Info } from "lucide-preact";
import { SaveAsPrompt } from "../library/LibraryHost";
import { Button } from "../ui/Button";
import { formatMoment } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { BootFold, splitOpening } from "./BootPrompt";
import { Fold, Images } from "./Fold";
import type { Entry, Feed, Row, RowProps } from "./feed";
import { Markdown } from "./Markdown";
import { ToolCall } from "./ToolCall";

export function MessageRow(props: RowProps) {
  const { feed, row } = props;
  const { kind, text, is_error } = row.entry;
  const save = text && <SaveAsPrompt text={() => wholeText(feed, row)} />;
  switch (kind) {
    case "tool_call":
    case "tool_result":
      return <ToolCall {...props} />;
    case "assistant":
      return (
        <>
          {save}
          <Text {...props} isMarkdown />
        </>
      );
    case "thinking":
    case "notice":
      return (
        <Fold
          feed={feed}
          id={row.entry.id}
          icon={kind === "thinking" ? Brain : Info}
          name={kind === "thinking" ? "Thinking" : ""}
          line={text.slice(0, 200)}
          isError={is_error}
        >
          <div class="fold-text">
            <Text {...props} />
          </div>
        </Fold>
      );
    default:
      return <Prompt {...props} />;
  }
}

/** What the user said. A boot prompt is folded, so that only its task shows. */
function Prompt(props: RowProps) {
  const { feed, row } = props;
  const { id, kind, text, at, is_sidechain, is_cut } = row.entry;
  const opening = feed.isOpening(row) ? splitOpening(text, feed.bootPrompts.value) : undefined;
  const images = [row.entry, ...(row.attachments ?? [])].flatMap((entry) => feed.imageUrls(entry));
  const savedText = async () => (opening && !is_cut ? opening.task : wholeText(feed, row));
  return (
    <>
      {opening && (
        <BootFold {...{ feed, id, opening }}>
          {is_cut ? <Text {...props} /> : <p class="verbatim">{opening.role}</p>}
        </BootFold>
      )}
      {(!opening || opening.task || images.length > 0) && (
        <div class={`prompt ${kind}`}>
          {text && <SaveAsPrompt text={savedText} />}
          <header>
            <strong>{is_sidechain ? "To the sub-agent" : "You"}</strong>
            {at && <time dateTime={at}>{formatMoment(at)}</time>}
          </header>
          {opening ? (
            <p class="verbatim">
              {withoutMentions(opening.task, row.attachments)}
              {is_cut && "…"}
            </p>
          ) : (
            <Text {...props} />
          )}
          <Images urls={images} />
        </div>
      )}
    </>
  );
}

async function wholeText(feed: Feed, row: Row): Promise<string> {
  if (!row.entry.is_cut) return row.entry.text;
  const detail = feed.detail(row);
  await detail.refresh();
  if (!detail.data.value) throw detail.error.value;
  return detail.data.value.text;
}

/** The picture is shown, so the path that attached it is not. */
function withoutMentions(text: string, attachments: Entry[] = []): string {
  return attachments.reduce(
    (left, { attached }) => left.replace(`@"${attached}"`, "").trim(),
    text,
  );
}

/** A long message comes cut, and the rest is fetched when it is asked for. */
function Text({ feed, row, isMarkdown }: RowProps & { isMarkdown?: boolean }) {
  const { id, is_cut } = row.entry;
  const detail = is_cut && feed.opened.value.has(id) ? feed.detail(row) : undefined;
  const whole = detail?.data.value;
  const text = withoutMentions(whole?.text ?? row.entry.text, row.attachments);
  return (
    <>
      {isMarkdown ? <Markdown text={text} /> : text && <p class="verbatim">{text}</p>}
      {is_cut && !detail && <Button onClick={() => feed.setOpened(id, true)}>Show the rest</Button>}
      {whole?.is_cut && <small>The transcript's file has the rest.</small>}
      <ErrorNotice error={detail?.error.value} />
    </>
  );
}
