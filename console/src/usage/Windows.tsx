import { Track } from "../ui/Track";
import { compact, type Meter } from "./figures";
import { useRolling } from "./paced";

export function Windows() {
  const meters = useRolling("/usage/window", {}, ["usage", "accounts", "settings"]);

  return (
    <section class="panel" aria-label="Rolling windows">
      <h2>
        Rolling windows <small>input plus output tokens</small>
      </h2>
      {meters?.results.map(({ accountId, name, fiveHour, sevenDay }) => (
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
      <Track pct={pct} level={level} />
      <small>{budget ? `${compact(tokens)} of ${compact(budget)}, ${basis}` : "No use yet"}</small>
    </div>
  );
}
