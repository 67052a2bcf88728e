/** Where the launcher's worktree starts. It belongs to one project, and is never remembered. */
export interface Start {
  kind: "new" | "existing" | "pull";
  base: string;
  branch: string;
  /** As typed: a number, or a pull request's address. */
  pullRequest: string;
  /** The commit of a fork that the person has ticked. */
  confirm: string;
}

export const USUAL_START: Start = {
  kind: "new",
  base: "",
  branch: "",
  pullRequest: "",
  confirm: "",
};

export function numberOf(typed: string): number | undefined {
  const found = /^#?(\d{1,9})$|\/(?:pulls?|merge_requests)\/(\d{1,9})(?:[/?#]|$)/.exec(
    typed.trim(),
  );
  return Number(found?.[1] ?? found?.[2]) || undefined;
}

/** Several tasks cannot share a branch, so only the base holds for them. */
export function forSeveral({ base }: Start): Start {
  return { ...USUAL_START, base };
}

export function startFields({ kind, base, branch, pullRequest, confirm }: Start) {
  if (kind === "pull")
    return { pull_request: numberOf(pullRequest), confirm: confirm || undefined };
  return { base: base.trim() || undefined, branch: branch.trim() || undefined };
}
