import { FileQuestion } from "lucide-preact";
import { useState } from "preact/hooks";
import { ApiError } from "../api/client";
import { Markdown } from "../conversation/Markdown";
import { useResource } from "../state/resource";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { type Artifact, fileUrl, type Look, lookOf } from "./files";
import { Table } from "./Table";

const MAX_SHOWN_CHARS = 300_000;

/** An artifact at full size: as it is now, or one stored `version`. */
export function Content({ artifact, version }: { artifact: Artifact; version: string }) {
  const query: Record<string, string> = version ? { version } : {};
  const raw = fileUrl(artifact, "raw", query);
  const look = lookOf(artifact);
  switch (look) {
    case "page":
    case "vector":
      // A new frame each time, or a change of `src` would join the browser's history.
      return <iframe key={raw} class="artifact-frame" sandbox="" title={artifact.name} src={raw} />;
    case "raster":
      return <Picture key={raw} src={raw} alt={artifact.name} />;
    case "pdf": {
      const firstPage = fileUrl(artifact, "thumbnail", { ...query, size: "large" });
      return (
        <Picture
          key={raw}
          src={firstPage}
          alt={`The first page of ${artifact.name}`}
          note="This is its first page. Download it to read on."
        />
      );
    }
    case "other":
      return <NoPreview />;
    default:
      return <FetchedText url={raw} look={look} />;
  }
}

function NoPreview() {
  return <Empty icon={FileQuestion}>This file cannot be shown here. Download it instead.</Empty>;
}

function Picture({ src, alt, note }: { src: string; alt: string; note?: string }) {
  const [hasFailed, setFailed] = useState(false);
  if (hasFailed) return <NoPreview />;
  return (
    <>
      {note && <Notice tone="info">{note}</Notice>}
      <div class="viewer-picture">
        <img src={src} alt={alt} onError={() => setFailed(true)} />
      </div>
    </>
  );
}

async function fetchText(url: string): Promise<string> {
  const response = await fetch(url).catch(() => undefined);
  if (response?.ok) return response.text();
  const refusal = await response?.json().catch(() => undefined);
  throw new ApiError(refusal?.error ?? "Commander did not answer.", refusal?.code ?? "offline");
}

function FetchedText({ url, look }: { url: string; look: Look }) {
  const { data, error } = useResource(url, () => fetchText(url));
  if (data.value === undefined) return <ErrorNotice error={error.value} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class={`artifact-text ${look}-look`} tabIndex={0}>
      {data.value.length > MAX_SHOWN_CHARS && (
        <Notice tone="info">This is its beginning. The download has the rest.</Notice>
      )}
      <Rendered text={data.value.slice(0, MAX_SHOWN_CHARS)} look={look} />
    </div>
  );
}

export function Rendered({ text, look }: { text: string; look: Look }) {
  if (look === "markdown") return <Markdown text={text} breaks={false} />;
  return look === "table" ? <Table text={text} /> : <pre>{text}</pre>;
}
