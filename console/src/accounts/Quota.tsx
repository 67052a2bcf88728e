import type { Topic } from "../state/events";
import { Track } from "../ui/Track";
import "./accounts.css";
import type { Schemas, Session } from "../api/types";
import { formatMoment } from "../ui/Elapsed";
import { Notice } from "../ui/Notice";
import { compact } from "../usage/figures";
import { useRolling } from "../usage/paced";

export type Quota = Schemas["Quota"];
type Meter = Schemas["QuotaMeter"];

const TOPICS: Topic[] = ["quota", "accounts", "usage"];
const METERS_GAP_MS = 15_000; // while agents keep busy; a meter moves slowly
const DAY_MS = 86_400_000;
const ESTIMATE =
  "An estimate from counted tokens. Only a subscription's agents report the true figure.";

export function useQuotas(): Quota[] {
  return useRolling("/quota", {}, TOPICS)?.results ?? [];
}

function clock(moment: string, isBrief = false): string {
  const date = new Date(moment);
  const left = date.getTime() - Date.now();
  if (isBrief && left > DAY_MS) return date.toLocaleString(undefined, { weekday: "short" });
  const weekday = left > DAY_MS / 2 ? "short" : undefined;
  return date.toLocaleString(undefined, { weekday, hour: "numeric", minute: "2-digit" });
}

/** A few words on an account, for a list of them. */
export function gist(quota?: Quota): string {
  if (quota?.login_expired) return " (not logged in)";
  if (quota?.limited_until) return " (at its limit)";
  const meter = quota?.five_hour;
  return meter && !meter.is_estimate ? ` (${Math.round(meter.pct)}% of 5 hours)` : "";
}

export function QuotaGauges({ quota }: { quota?: Quota }) {
  if (!quota) return null;
  const { five_hour, seven_day, limited_until, is_reset_known } = quota;
  return (
    <>
      {(five_hour || seven_day) && (
        <div class="quota-gauges">
          {five_hour && <Gauge label="5 hours" meter={five_hour} />}
          {seven_day && <Gauge label="7 days" meter={seven_day} />}
        </div>
      )}
      {limited_until && (
        <Notice tone="warning">
          <strong>{quota.name}</strong> is at its limit
          {is_reset_known && ` until ${clock(limited_until)}`}.
        </Notice>
      )}
    </>
  );
}

function Gauge({ label, meter }: { label: string; meter: Meter }) {
  return (
    <div class="gauge" title={meter.is_estimate ? ESTIMATE : undefined}>
      <p>
        <span>
          {label} · {meter.resets_at ? `resets ${clock(meter.resets_at)}` : "estimate"}
        </span>
        <b>{Math.round(meter.pct)}%</b>
      </p>
      <Track pct={meter.pct} level={meter.level} />
    </div>
  );
}

/** In a session's header: its context, and the quota of its account. */
export function SessionMeters({ session }: { session: Session }) {
  const found = useRolling(
    "/sessions/{session_id}/quota",
    { path: { session_id: session.id } },
    TOPICS,
    METERS_GAP_MS,
  );
  const { context, account } = found ?? {};
  return (
    <ul class="session-meters" aria-label="Context and quota">
      {context && (
        <Mini
          label="Context"
          pct={context.pct}
          level={context.pct >= 80 ? "warn" : "ok"}
          note={`of ${compact(context.size)}`}
          title={`${context.tokens.toLocaleString()} tokens`}
        />
      )}
      {account?.five_hour && <WindowMini label="5h" meter={account.five_hour} />}
      {account?.seven_day && <WindowMini label="7d" meter={account.seven_day} />}
    </ul>
  );
}

function WindowMini({ label, meter }: { label: string; meter: Meter }) {
  const { pct, level, resets_at } = meter;
  const note = resets_at ? `until ${clock(resets_at, true)}` : "estimate";
  const title = resets_at ? `Resets on ${formatMoment(resets_at)}` : ESTIMATE;
  return <Mini {...{ label, pct, level, note, title }} />;
}

function Mini({
  label,
  pct,
  level,
  note,
  title,
}: { pct: number } & Record<"label" | "level" | "note" | "title", string>) {
  return (
    <li title={title}>
      {label} <b>{Math.round(pct)}%</b> {note}
      <Track pct={pct} level={level} />
    </li>
  );
}
