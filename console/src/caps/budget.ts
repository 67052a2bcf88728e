import type { Schemas } from "../api/types";

export type Budget = Schemas["Budget"];

/** What a cap's field sends. The server judges the text, so a typo can never mean "no cap". */
export function budgetValue(typed: string): string | null {
  return typed.trim() ? typed.trim().replace(/^\$/, "") || typed : null;
}
