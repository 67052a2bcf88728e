import type { Schemas } from "../api/types";

export type Totals = Schemas["UsageTotals"];
export type Group = Schemas["UsageGroup"];
export type Report = Schemas["UsageReport"];
export type Meter = Schemas["UsageWindow"];
export type Corpus = Schemas["TranscriptStats"];
export type Progress = Schemas["ScanProgress"];

export const LIST_PRICE = "API list prices, which a subscription does not pay";

const USD = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const COMPACT = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export const compact = (count: number) => COMPACT.format(count);

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? "<$0.01" : USD.format(amount);
}

/** A plus marks a sum that leaves out tokens with no price. */
export function price({ costUsd, unpricedTokens }: Totals): string {
  if (costUsd === null) return "No price";
  return dollars(costUsd) + (unpricedTokens ? "+" : "");
}

/** What the charts draw. */
export interface Measure {
  label: string;
  of(totals: Totals): number;
  text(totals: Totals): string;
  tick(value: number): string;
}

export const COST: Measure = {
  label: "List price",
  of: (totals) => totals.costUsd ?? 0,
  text: price,
  tick: (value) =>
    value > 0 && value < 0.01
      ? `$${compact(value)}`
      : value % 1
        ? dollars(value)
        : `$${compact(value)}`,
};

function counting(label: string, of: Measure["of"]): Measure {
  return { label, of, text: (totals) => compact(of(totals)), tick: compact };
}

export const MEASURES = [
  COST,
  counting("All tokens", (totals) => totals.tokens),
  counting("Output", (totals) => totals.output),
];
