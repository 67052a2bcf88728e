import { ChevronRight, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Feed } from "./feed";

interface FoldProps {
  feed: Feed;
  id: string;
  icon: LucideIcon;
  name: string;
  line: ComponentChildren;
  isError: boolean;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

/** One line that opens to show its children. */
export function Fold({ feed, id, icon: Icon, name, line, isError, aside, children }: FoldProps) {
  const isOpened = feed.opened.value.has(id);
  return (
    <div class="fold">
      <div class="fold-line">
        <button
          type="button"
          aria-expanded={isOpened}
          onClick={() => feed.setOpened(id, !isOpened)}
        >
          <Icon />
          {name && <strong class="truncate">{name}</strong>}
          <span class="truncate">{line}</span>
          {isError && <span class="badge error">Failed</span>}
          <ChevronRight class="chevron" />
        </button>
        {aside}
      </div>
      {isOpened && <div class="fold-body">{children}</div>}
    </div>
  );
}

export function Images({ urls }: { urls: string[] }) {
  if (!urls.length) return null;
  return (
    <div class="message-images">
      {urls.map((url, index) => (
        <a key={url} href={url} target="_blank" rel="noopener">
          <img src={url} alt={`Attachment ${index + 1}`} />
        </a>
      ))}
    </div>
  );
}
