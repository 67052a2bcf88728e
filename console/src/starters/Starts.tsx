import { useRef, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { Button } from "../ui/Button";
import { formatMoment } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { usePaced } from "../usage/paced";
import { type Kind, type Start, TOPICS } from "./types";

const LONGEST_PAGE = 1000;
const ROUTES = {
  schedule: "/schedules/{id}/history",
  trigger: "/triggers/{id}/deliveries",
} as const;
const CAUSES: Record<string, string> = {
  time: "On time",
  late: "Made up, after the server was down",
  manual: "Run by",
};
/** The states of a start, and those of its work. */
const TONES: Record<string, string> = {
  running: "info",
  done: "success",
  confirming: "warning",
  waiting: "warning",
  refused: "warning",
  over_budget: "warning",
  timed_out: "warning",
  interrupted: "warning",
  denied: "error",
  failed: "error",
};

/** A schedule's history, or a trigger's log of deliveries. */
export function Starts({ kind, id }: { kind: Kind; id: number }) {
  const [limit, setLimit] = useState(10);
  const { data, error } = usePaced(ROUTES[kind], { path: { id }, query: { limit } }, TOPICS);
  const shown = useRef(data.value);
  shown.current = data.value ?? shown.current;
  const starts = shown.current?.results;
  return (
    <>
      <ErrorNotice error={error.value} />
      {starts?.length === 0 && (
        <p class="starter-note">
          {kind === "schedule" ? "It has not run yet." : "Nothing has been delivered yet."}
        </p>
      )}
      {!!starts?.length && (
        <ol class="starts" aria-label={kind === "schedule" ? "History" : "Deliveries"}>
          {starts.map((start) => (
            <StartLine key={start.id} kind={kind} start={start} />
          ))}
        </ol>
      )}
      {shown.current?.next && limit < LONGEST_PAGE && (
        <Button onClick={() => setLimit(Math.min(limit * 4, LONGEST_PAGE))}>Show more</Button>
      )}
    </>
  );
}

export function StartLine({ kind, start }: { kind: Kind; start: Start }) {
  const state = start.work_state ?? start.state;
  const detail = start.detail || start.work_detail;
  return (
    <li>
      <span class={`badge ${TONES[state] ?? ""}`}>{state.replace("_", " ")}</span>
      <div>
        <p class="start-facts">
          {kind === "schedule" ? (
            <span>
              {CAUSES[start.event]} {start.sender}
            </span>
          ) : (
            <Delivery start={start} />
          )}
          <WorkLink start={start} />
          <time dateTime={start.created_at}>{formatMoment(start.created_at)}</time>
        </p>
        {detail && <p class="starter-note">{detail}</p>}
      </div>
    </li>
  );
}

function Delivery({ start }: { start: Start }) {
  const { event, number, url, sender, repeats, delivery_id } = start;
  return (
    <>
      <code title={delivery_id}>{event}</code>
      {number && (
        <a href={url || undefined} target="_blank" rel="noreferrer">
          #{number}
        </a>
      )}
      {sender && <bdi>from {sender}</bdi>}
      {repeats > 0 && <span>delivered {repeats + 1} times</span>}
    </>
  );
}

function WorkLink({ start }: { start: Start }) {
  if (start.state === "confirming") return <Link href="/inbox">Inbox</Link>;
  if (start.workflow_run_id) return <Link href={`/workflows/${start.workflow_run_id}`}>Run</Link>;
  if (start.session_id) return <Link href={`/sessions/${start.session_id}`}>Session</Link>;
  return start.task_id ? <Link href="/tasks">Task {start.task_id}</Link> : null;
}
