import { useEffect } from "preact/hooks";
import { list } from "../api/client";
import type { Schemas, Session } from "../api/types";
import { canOperate } from "../bootstrap";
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
