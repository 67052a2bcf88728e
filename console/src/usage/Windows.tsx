import { useEffect } from "preact/hooks";
import { compact, type Meter, type Meters } from "./figures";
import { usePaced } from "./paced";

const ROLL_MS = 60_000;

export function Windows() {
  const meters = usePaced<{ results: Meters[] }>("/usage/window", [
    "usage",
    "accounts",
    "settings",
  ]);
  // A window also empties as time passes, which no event announces.
  useEffect(() => {
    const timer = setInterval(meters.refresh, ROLL_MS);
    return () => clearInterval(timer);
  }, [meters]);

  return (
    <section class="panel" aria-label="Rolling windows">
      <h2>
        Rolling windows <small>input plus output tokens</small>
      </h2>
      {meters.data.value?.results.map(({ accountId, name, fiveHour, sevenDay }) => (
        <div class="windows" key={accountId}>
          <h3 class="truncate">{name}</h3>
          <Gauge label="Last 5 hours" meter={fiveHour} />
          <Gauge label="Last 7 days" meter={sevenDay} />
        </div>
      ))}
    </section>
  );
}

function Gauge({
  label,
  meter: { tokens, budget, estimated, pct, level },
}: {
  label: string;
  meter: Meter;
}) {
  const basis = estimated ? "the heaviest so far (an estimate)" : "the budget";
  return (
    <div class="gauge">
      <p>
        {label} <b>{Math.round(pct)}%</b>
      </p>
      <div class={`track ${level}`}>
        <i style={{ width: `${Math.min(pct, 100)}%` }} />
      </div>
      <small>{budget ? `${compact(tokens)} of ${compact(budget)}, ${basis}` : "No use yet"}</small>
    </div>
  );
}
