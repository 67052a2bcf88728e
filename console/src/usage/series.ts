import type { Column } from "./Columns";
import type { Measure, Report } from "./figures";

/** The longest period that the server reports on. */
export const ALL_DAYS = "3650";

const YEAR_DAYS = 365;
const COLOURS = 6;
const DAY_MS = 86_400_000;
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeZone: "UTC" });

/** The dearest models have a colour each, and the rest share one. */
export function modelColour(report: Report, model: string): string {
  const rank = report.byModel.findIndex((group) => group.key === model);
  return rank < COLOURS ? `var(--series-${rank + 1})` : "var(--series-rest)";
}

export function dayColumns(report: Report, measure: Measure): Column[] {
  const columns: Column[] = [];
  const today = Date.parse(report.today);
  const isLong = (since: string) => today - Date.parse(since) >= YEAR_DAYS * DAY_MS;
  const first = (isLong(report.since) && report.byDay[0]?.key) || report.since;
  const format = isLong(first) ? DATE : DAY;
  for (let time = Date.parse(first); time <= today; time += DAY_MS) {
    const day = new Date(time).toISOString().slice(0, 10);
    const whole = report.byDay.find((group) => group.key === day);
    const parts = report.byDayModel
      .filter((cell) => cell.day === day)
      .map((cell) => ({
        name: cell.model,
        colour: modelColour(report, cell.model),
        value: measure.of(cell),
        text: measure.text(cell),
      }))
      .sort((one, other) => one.colour.localeCompare(other.colour));
    columns.push({
      label: format.format(time),
      text: whole ? measure.text(whole) : "No use",
      parts,
    });
  }
  return columns;
}

export function hourColumns(report: Report, measure: Measure): Column[] {
  return Array.from({ length: 24 }, (_, hour) => {
    const label = `${String(hour).padStart(2, "0")}:00`;
    const group = report.byHour.find(({ key }) => Number(key) === hour);
    if (!group) return { label, text: "No use", parts: [] };
    const part = { name: "", colour: "var(--series-1)", value: measure.of(group), text: "" };
    return { label, text: measure.text(group), parts: [part] };
  });
}
