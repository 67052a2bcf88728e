import { useEffect } from "preact/hooks";
import { list, read, request } from "../api/client";
import type { Schemas, Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { useAction } from "../state/action";
import { sessionById } from "../state/collections";
import { Resource } from "../state/resource";

export type Worktree = Schemas["Worktree"];

/** Every worktree, as it was last compared. Reading it runs no git. */
export const worktrees = new Resource(async () => (canOperate ? list("/worktrees") : []));
let isFollowed = false;

export function useWorktrees(): Worktree[] {
  useEffect(() => {
    if (!isFollowed) worktrees.follow(["review"]);
    isFollowed = true;
  }, []);
  return worktrees.data.value ?? [];
}

export function worktreeOf(session: Session): Worktree | undefined {
  return worktrees.data.value?.find(({ session_ids }) => session_ids.includes(session.id));
}

export function useWorktreeOf(session: Session): Worktree | undefined {
  useWorktrees();
  return worktreeOf(session);
}

export function worktreeById(id: number | null): Worktree | undefined {
  return worktrees.data.value?.find((worktree) => worktree.id === id);
}

/** The session's title follows a rename at once, and the list's does not. */
export function titleOf(worktree: Worktree): string {
  return sessionById(worktree.author_id)?.title || worktree.title;
}

export function baseOf(worktree: Worktree): string {
  return worktree.base || worktree.base_commit.slice(0, 8);
}

/** Has git read one worktree, or all, when the component opens. The result says when it is busy. */
export function useComparing(id?: number) {
  const action = useAction();
  const compare = () =>
    action.run(async () => {
      await (id
        ? read("/worktrees/{id}", { path: { id } })
        : request("POST", "/worktrees/compare"));
      await worktrees.refresh();
    });
  useEffect(() => void compare(), [id]);
  return { ...action, compare };
}
