import type { Session } from "../api/types";
import { displayState, STATE_LABELS } from "./state";

export function Activity({ session }: { session: Session }) {
  const state = displayState(session);
  return <span class={`activity ${state}`}>{STATE_LABELS[state]}</span>;
}
