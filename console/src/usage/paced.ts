import { useMemo } from "preact/hooks";
import { request } from "../api/client";
import type { Topic } from "../state/events";
import { type Resource, useResource } from "../state/resource";

const GAP_MS = 1000;

/** Busy agents change these figures many times a second, and the server would sum them each time. */
export function usePaced<Value>(path: string, topics: Topic[]): Resource<Value> {
  const load = useMemo(() => {
    let rested: Promise<unknown> = Promise.resolve();
    return async () => {
      await rested;
      return request<Value>("GET", path).finally(() => {
        rested = new Promise((resolve) => setTimeout(resolve, GAP_MS));
      });
    };
  }, [path]);
  return useResource(path, load, topics);
}
