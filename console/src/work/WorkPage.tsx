import { Page } from "../ui/Page";
import { useWorktrees } from "./store";
import { WorkRow } from "./WorkRow";

export function WorkPage() {
  return (
    <Page title="Work" lead="Each worktree, on its way to its base.">
      <ul class="rows">
        {useWorktrees().map((worktree) => (
          <WorkRow key={worktree.id} worktree={worktree} />
        ))}
      </ul>
    </Page>
  );
}
