import { useEffect } from "preact/hooks";
import { isWaiting } from "../session/state";
import { sessions } from "../state/collections";

/** Names the tab. The count of waiting sessions leads, so that it shows from other tabs. */
export function usePageTitle(title: string): void {
  const waiting = sessions.data.value?.filter(isWaiting).length;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${title} · Claude Commander`;
  }, [title, waiting]);
}
