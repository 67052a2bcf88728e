import { type Signal, signal } from "@preact/signals";
import { bootstrap } from "../bootstrap";

/** A signal that this browser keeps for its user. `revive` makes a sound value of whatever was stored. */
export function remembered<Value>(
  name: string,
  revive: (stored: Record<string, unknown>) => Value,
): Signal<Value> {
  const key = `commander.${name}:${bootstrap.base}:${bootstrap.me.username}`;
  const stored = () => {
    try {
      return Object(JSON.parse(localStorage.getItem(key) ?? "{}"));
    } catch {
      return {};
    }
  };
  const first = revive(stored());
  const kept = signal(first);
  kept.subscribe((value) => {
    try {
      if (value !== first) localStorage.setItem(key, JSON.stringify(value));
    } catch {
      // The browser's storage is full. The choice holds until the page is closed.
    }
  });
  return kept;
}
