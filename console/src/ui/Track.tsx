import "./track.css";

interface TrackProps {
  pct: number;
  /** `warn` and `crit` have colours of their own. */
  level?: string;
  colour?: string;
}

/** A bar that is filled to a percentage. */
export function Track({ pct, level = "", colour }: TrackProps) {
  return (
    <span class={`track ${level}`}>
      <i style={{ width: `${Math.min(pct, 100)}%`, background: colour }} />
    </span>
  );
}
