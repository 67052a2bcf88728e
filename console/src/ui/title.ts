import { useEffect } from "preact/hooks";
import { waitingCount } from "../attention/waiting";

/** Names the tab. The count of waiting sessions leads, so that it shows from other tabs. */
export function usePageTitle(title: string): void {
  const waiting = waitingCount.value;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${title} · Claude Commander`;
  }, [title, waiting]);
}
