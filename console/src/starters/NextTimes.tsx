import { useEffect, useRef, useState } from "preact/hooks";
import { useRead } from "../state/resource";

const TYPING_MS = 200;
const PARTS: Intl.DateTimeFormatOptions = {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
};

/** A moment on a zone's clocks, or on the browser's if it does not know that zone. */
export function inZone(moment: string, timeZone: string): string {
  try {
    return new Date(moment).toLocaleString(undefined, { ...PARTS, timeZone });
  } catch {
    return new Date(moment).toLocaleString(undefined, PARTS);
  }
}

/** What a cron expression means, and its next times, while it is typed. */
export function NextTimes({ cron, timezone }: { cron: string; timezone: string }) {
  const [query, setQuery] = useState({ cron, timezone });
  useEffect(() => {
    const timer = setTimeout(() => setQuery({ cron, timezone }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [cron, timezone]);
  const { data, error } = useRead("/schedules/preview", { query });
  const answer = { preview: data.value, problem: error.value?.message, zone: query.timezone };
  const last = useRef(answer);
  if (answer.preview || answer.problem) last.current = answer;
  const { preview, problem, zone } = last.current;

  return (
    <section class="next-times" aria-label="Next times" aria-live="polite">
      {problem ? <p>{problem}</p> : <strong>{preview?.in_words}</strong>}
      <ol>
        {preview?.next_times.map((moment) => (
          <li key={moment}>{inZone(moment, zone)}</li>
        ))}
      </ol>
    </section>
  );
}
