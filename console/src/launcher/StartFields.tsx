import "./start.css";
import { type ApiError, read } from "../api/client";
import type { Schemas } from "../api/types";
import { projects } from "../state/collections";
import { useResource } from "../state/resource";
import { Choice } from "../ui/Choice";
import { TextField } from "../ui/Field";
import { PullRequestField } from "./PullRequestField";
import type { Start } from "./start";

const KINDS = [
  { id: "new", name: "New branch" },
  { id: "existing", name: "Existing branch" },
  { id: "pull", name: "Pull request" },
];

/** A project's branches, and whether it can have a worktree, which it cannot before its first commit. */
export function useBranches(project_id: number) {
  const isGit = projects.data.value?.find(({ id }) => id === project_id)?.is_git;
  const { data, error } = useResource([project_id, isGit], async () =>
    isGit ? read("/projects/{project_id}/branches", { path: { project_id } }) : undefined,
  );
  const isRefused = ["NO_COMMIT", "NOT_A_REPOSITORY", "NO_GIT"].includes(error.value?.code ?? "");
  return { branches: data.value, canBranch: isGit && !isRefused };
}

interface StartFieldsProps {
  projectId: number;
  start: Start;
  known?: Schemas["Branches"];
  isSeveral: boolean;
  /** Of the last launch, after which a pull request is read again. */
  failure?: ApiError;
  onChange(start: Start): void;
}

export function StartFields(props: StartFieldsProps) {
  const { projectId, start, known, isSeveral, failure, onChange } = props;
  const branches = known?.branches ?? [];
  const base = start.base.trim() || known?.current;
  const isKnown = branches.some(({ name }) => name === start.branch.trim());
  const isExisting = start.kind === "existing";

  function branchHint(): string | undefined {
    if (!isExisting) return isKnown ? "It exists, so the session goes on with it." : undefined;
    if (start.branch.trim() && !isKnown) return "It is fetched, or made if the remote lacks it.";
  }

  return (
    <div class="launcher-start">
      {!isSeveral && (
        <Choice
          label="Start from"
          value={start.kind}
          options={KINDS}
          onValue={(kind) => onChange({ ...start, kind: kind as Start["kind"], branch: "" })}
        />
      )}
      {start.kind === "pull" ? (
        <PullRequestField {...{ projectId, start, failure, onChange }} />
      ) : (
        <div class="field-grid">
          {!isSeveral && (
            <TextField
              label={isExisting ? "Branch" : "Branch name"}
              list={isExisting ? "start-branches" : undefined}
              required={isExisting}
              maxLength={200}
              value={start.branch}
              placeholder={isExisting ? "Choose or type one" : "Named after the task"}
              hint={branchHint()}
              onValue={(branch) => onChange({ ...start, branch })}
            />
          )}
          <TextField
            label="Base"
            list="start-bases"
            maxLength={200}
            value={start.base}
            placeholder={known && (known.current || "The project's last commit")}
            hint={isSeveral ? "Each task gets a new branch from it." : undefined}
            onValue={(typed) => onChange({ ...start, base: typed })}
          />
        </div>
      )}
      <datalist id="start-bases">
        {branches.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <datalist id="start-branches">
        {branches
          .filter(({ name }) => name !== base)
          .map(({ name, is_checked_out }) => (
            <option key={name} value={name} label={is_checked_out ? "Checked out" : undefined} />
          ))}
      </datalist>
    </div>
  );
}
