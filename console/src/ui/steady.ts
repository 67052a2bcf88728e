import { useEffect, useState } from "preact/hooks";

const STEADY_MS = 400;

/** False for a moment after `place` changes, so that a click meant for one item cannot hit another. */
export function useSteady(place: unknown): boolean {
  const [settled, setSettled] = useState<{ place: unknown }>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled({ place }), STEADY_MS);
    return () => {
      clearTimeout(timer);
      setSettled(undefined);
    };
  }, [place]);
  return settled !== undefined && settled.place === place;
}
