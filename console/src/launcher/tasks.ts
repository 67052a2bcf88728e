import { newKey } from "../api/client";
import { useDraft } from "../state/drafts";

export const MOST_TASKS = 20;

export interface Task {
  key: string;
  text: string;
  /** A session that was made for it, when the server did not say whether the launch worked. */
  sessionId?: number;
}

export type Tasks = ReturnType<typeof useTasks>;

const FIRST = "first";

/** An empty draft is a string, and so is one that an earlier release kept. */
function tasksOf(stored: string | Task[]): Task[] {
  return typeof stored === "string" ? [{ key: FIRST, text: stored }] : stored;
}

/** The lines of a text, without a list's bullets or numbers. */
export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, "").trim())
    .filter(Boolean);
}

/** The launcher's tasks. There is always one, and each stays in the draft until it has been launched. */
export function useTasks() {
  const draft = useDraft<string | Task[]>("launch", "");

  function update(change: (tasks: Task[]) => Task[]) {
    draft.set((stored) => {
      const tasks = change(tasksOf(stored));
      const [only = { key: FIRST, text: "" }] = tasks;
      return tasks.length <= 1 && only.key === FIRST && !only.text ? "" : tasks;
    });
  }

  return {
    draft,
    all: tasksOf(draft.value),
    add: () => update((tasks) => [...tasks, { key: newKey(), text: "" }]),
    change: (key: string, fields: Partial<Task>) =>
      update((tasks) => tasks.map((task) => (task.key === key ? { ...task, ...fields } : task))),
    remove: (key: string) => update((tasks) => tasks.filter((task) => task.key !== key)),
    split: ({ text }: Task) =>
      update(() => linesOf(text).map((line) => ({ key: newKey(), text: line }))),
  };
}
