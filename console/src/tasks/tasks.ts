import { useRef, useState } from "preact/hooks";
import type { ApiError } from "../api/client";
import type { Query } from "../api/routes";
import type { Schemas } from "../api/types";
import type { Topic } from "../state/events";
import { usePaced } from "../usage/paced";

const FIRST = 10;
const LONGEST_PAGE = 1000;

export type Task = Schemas["Task"];

export interface TaskList {
  tasks?: Task[];
  error?: ApiError;
  more?(): void;
}

/** The start of a list, which stays in place while a longer one loads. */
export function useTasks(query: Query<"/tasks">, topics: Topic[]): TaskList {
  const [limit, setLimit] = useState(FIRST);
  const page = usePaced("/tasks", { query: { ...query, limit } }, topics);
  const shown = useRef(page.data.value);
  shown.current = page.data.value ?? shown.current;
  const hasMore = shown.current?.next && limit < LONGEST_PAGE;
  return {
    tasks: shown.current?.results,
    error: page.error.value,
    more: hasMore ? () => setLimit(Math.min(limit * 4, LONGEST_PAGE)) : undefined,
  };
}
