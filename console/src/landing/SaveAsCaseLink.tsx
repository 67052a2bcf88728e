import { FlaskConical } from "lucide-preact";
import { isAdmin, serverPath } from "../bootstrap";
import type { Worktree } from "../work/store";

/** Opens admin's editor of cases, filled in from landed work. */
export function SaveAsCaseLink({ worktree }: { worktree: Worktree }) {
  if (!isAdmin || worktree.state !== "landed") return null;
  return (
    <a
      class="button"
      href={serverPath(`/admin/evaluations/case/add/?worktree=${worktree.id}`)}
      title="Keep this task and its tests, to evaluate a change to the persona"
    >
      <FlaskConical /> Save as a case
    </a>
  );
}
