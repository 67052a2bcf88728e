import { useEffect } from "preact/hooks";
import { attentionCount } from "../attention/unread";

/** Names the tab. The count of waiting and unread sessions leads, so that it shows from other tabs. */
export function usePageTitle(title: string): void {
  const count = attentionCount.value;
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ""}${title} · Claude Commander`;
  }, [title, count]);
}
