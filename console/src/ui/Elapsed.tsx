import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";

const UNITS = [
  { suffix: "d", seconds: 86_400 },
  { suffix: "h", seconds: 3600 },
  { suffix: "m", seconds: 60 },
];

const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 15_000);

export function formatMoment(moment: string): string {
  return new Date(moment).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** How long ago a moment was, in its largest unit: "now", "5m", "2h". */
export function Elapsed({ since }: { since: string }) {
  const seconds = (now.value - Date.parse(since)) / 1000;
  const unit = UNITS.find((candidate) => seconds >= candidate.seconds);
  const moment = useMemo(() => formatMoment(since), [since]);
  return (
    <time dateTime={since} title={moment}>
      {unit ? `${Math.floor(seconds / unit.seconds)}${unit.suffix}` : "now"}
    </time>
  );
}
