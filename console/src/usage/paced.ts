import { useEffect, useMemo } from "preact/hooks";
import { read } from "../api/client";
import type { Topic } from "../state/events";
import { type Resource, useResource } from "../state/resource";

const ROLL_MS = 60_000;
const GAP_MS = 1000;
const GAP_PER_WAIT = 5; // a long history takes longer to sum, so it is asked for less often

/** Busy agents change these figures many times a second, and the server would sum them each time. */
export function usePaced<Value>(path: string, topics: Topic[]): Resource<Value> {
  const load = useMemo(() => {
    let rested: Promise<unknown> = Promise.resolve();
    return async () => {
      await rested;
      const started = performance.now();
      return read<Value>(path).finally(() => {
        const gap = Math.max(GAP_MS, GAP_PER_WAIT * (performance.now() - started));
        rested = new Promise((resolve) => setTimeout(resolve, gap));
      });
    };
  }, [path]);
  return useResource(path, load, topics);
}

/** For a window of time, which also empties as time passes. No event announces that. */
export function useRolling<Value>(path: string, topics: Topic[]): Value | undefined {
  const resource = usePaced<Value>(path, topics);
  useEffect(() => {
    const timer = setInterval(resource.refresh, ROLL_MS);
    return () => clearInterval(timer);
  }, [resource]);
  return resource.data.value;
}
