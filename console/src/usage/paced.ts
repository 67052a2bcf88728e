import { useEffect, useMemo } from "preact/hooks";
import { read } from "../api/client";
import type { Options, Route } from "../api/routes";
import type { Topic } from "../state/events";
import { useResource } from "../state/resource";

const ROLL_MS = 60_000;
const GAP_MS = 1000;
const GAP_PER_WAIT = 5; // a long history takes longer to sum, so it is asked for less often
const LONGEST_WAIT_MS = 2000; // a slower answer is a stall, which must not freeze the figures for long after it

/**
 * Like `useRead`, with a pause between reads: busy agents change figures many times a second. While
 * changes keep coming, the pause doubles up to `longestGapMs`.
 */
export function usePaced<R extends Route<"GET">>(
  route: R,
  options: Options<"GET", R>,
  topics: Topic[],
  longestGapMs = GAP_MS,
) {
  const key = JSON.stringify([route, options]);
  const load = useMemo(() => {
    let rested: Promise<unknown> = Promise.resolve();
    let gapMs = GAP_MS;
    let restsUntil = 0;
    return async () => {
      const isBusy = performance.now() < restsUntil;
      gapMs = isBusy ? Math.min(2 * gapMs, longestGapMs) : GAP_MS;
      await rested;
      const started = performance.now();
      return read(route, options).finally(() => {
        const waited = Math.min(performance.now() - started, LONGEST_WAIT_MS);
        const gap = Math.max(gapMs, GAP_PER_WAIT * waited);
        restsUntil = performance.now() + gap;
        rested = new Promise((resolve) => setTimeout(resolve, gap));
      });
    };
  }, [key]);
  return useResource(key, load, topics);
}

/** Like `usePaced`, and also read each minute: no event says that a window of time has moved on. */
export function useRolling<R extends Route<"GET">>(
  route: R,
  options: Options<"GET", R>,
  topics: Topic[],
  longestGapMs?: number,
) {
  const resource = usePaced(route, options, topics, longestGapMs);
  useEffect(() => {
    const timer = setInterval(resource.refresh, ROLL_MS);
    return () => clearInterval(timer);
  }, [resource]);
  return resource.data.value;
}
