import { AccountAdvice } from "../accounts/AccountAdvice";
import type { Account, LaunchPreview } from "../api/types";
import { CopyBlock } from "../ui/CopyBlock";
import { Notice, Warnings } from "../ui/Notice";
import { DANGEROUS, type Recalled } from "./recipe";

const UNASKED: Record<string, string> = {
  [DANGEROUS]: "The agent will edit files and run commands without asking.",
  acceptEdits: "The agent will edit the project's files without asking.",
  auto: "A model, not you, will decide what the agent may do.",
};

interface OutcomeProps extends Recalled {
  account?: Account;
  preview?: LaunchPreview;
  taskCount: number;
}

/** What the launch will be allowed to do, whoever chose that, and its command. It never scrolls away. */
export function Outcome({ recipe, changes, account, preview, taskCount }: OutcomeProps) {
  const isAgent = !recipe.agent.shell;
  const mode = recipe.permissions || preview?.receipt?.permission_mode || "";
  const unasked = isAgent && UNASKED[mode];
  return (
    <div class="launcher-outcome">
      {unasked && <Notice tone={mode === DANGEROUS ? "warning" : "info"}>{unasked}</Notice>}
      {recipe.poolId && (
        <Notice tone="info">
          It gets a container of its own, with the project's commits and a network, and none of the
          server's files.
        </Notice>
      )}
      {isAgent && recipe.sandbox && recipe.autoAllow && (
        <Notice tone="warning">
          <strong>Commands run without asking</strong>
          <p>
            They can change or delete the project's files, and read most others, but not SSH or AWS
            keys. They write nowhere else but a temporary folder, and reach only the hosts that you
            allow. Deny and ask rules still hold.
          </p>
        </Notice>
      )}
      <div class="launcher-warnings">
        {changes.map((change) => (
          <Notice key={change} tone="info">
            {change}
          </Notice>
        ))}
        {taskCount > 1 && !recipe.worktree && (
          <Notice tone="info">
            These {taskCount} agents will share one folder. Worktree gives each its own.
          </Notice>
        )}
        {account && isAgent && <AccountAdvice account={account} />}
        {preview && <Warnings warnings={preview.warnings} />}
      </div>
      <details class="launcher-command">
        <summary>Command</summary>
        {preview && <CopyBlock what="Command preview" text={preview.command} scrolls />}
      </details>
    </div>
  );
}
