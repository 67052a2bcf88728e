import type { Schemas } from "../api/types";

export type Budget = Schemas["Budget"];
export type BudgetUse = Schemas["BudgetUse"];

const WARN_FROM = 0.8;

/** How full the bar of a cap or a budget is. */
export function fill(spent: number, limit: number): { pct: number; level: string } {
  const share = limit ? Math.min(spent / limit, 1) : 1;
  return { pct: 100 * share, level: share >= 1 ? "crit" : share >= WARN_FROM ? "warn" : "" };
}

/** What a cap's field sends. The server judges the text, so a typo can never mean "no cap". */
export function budgetValue(typed: string): string | null {
  return typed.trim() ? typed.trim().replace(/^\$/, "") || typed : null;
}
