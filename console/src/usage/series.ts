import type { Column } from "./Columns";
import type { Group, Measure, Report } from "./figures";

/** The longest period that the server reports on. */
export const ALL_DAYS = "3650";

const YEAR_DAYS = 365;
const COLOURS = 6;
const DAY_MS = 86_400_000;
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeZone: "UTC" });
const MONTH = new Intl.DateTimeFormat(undefined, {
  month: "long",
  year: "numeric",
  timeZone: "UTC",
});

/** Names a month that is given as 2026-09. */
export function monthName(month: string): string {
  return MONTH.format(Date.parse(`${month}-01`));
}

/** This month and the eleven before it, as 2026-09. */
export function recentMonths(): string[] {
  const now = new Date();
  return Array.from({ length: 12 }, (_, back) =>
    new Date(Date.UTC(now.getFullYear(), now.getMonth() - back)).toISOString().slice(0, 7),
  );
}

/** The newest first. One that the period cuts short says so. */
export function monthGroups(report: Report): Group[] {
  const from = report.since.endsWith("-01") ? "" : `, from ${DAY.format(Date.parse(report.since))}`;
  return [...report.byMonth].reverse().map((group) => ({
    ...group,
    name: monthName(group.key) + (report.since.startsWith(group.key) ? from : ""),
  }));
}

/** The dearest models have a colour each, and the rest share one. */
export function modelColour(report: Report, model: string): string {
  const rank = report.byModel.findIndex((group) => group.key === model);
  return rank < COLOURS ? `var(--series-${rank + 1})` : "var(--series-rest)";
}

export function dayColumns(report: Report, measure: Measure): Column[] {
  const columns: Column[] = [];
  const today = Math.min(Date.parse(report.today), Date.parse(report.until));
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
