import "./ledger.css";
import type { ComponentChildren } from "preact";

/** Names and their values. A name with no value is left out. */
export function Ledger({ facts }: { facts: Record<string, ComponentChildren> }) {
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl class="ledger">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
