import type { Discardable } from "../state/drafts";
import { Button } from "./Button";
import { Notice } from "./Notice";

/** Says that a form holds what was typed on an earlier visit, and offers to start afresh. */
export function DraftNotice({ draft }: { draft?: Discardable }) {
  if (!draft?.isRestored) return null;
  return (
    <Notice tone="info" actions={<Button onClick={draft.discard}>Discard</Button>}>
      Your unfinished draft is back.
    </Notice>
  );
}
