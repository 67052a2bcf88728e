import { plural } from "../ui/words";
import "./work.css";
import { GitBranch, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { ApiError, request } from "../api/client";
import type { Session } from "../api/types";
import { sessions } from "../state/collections";
import { IconButton } from "../ui/Button";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { useWorktreeOf, useWorktrees, type Worktree, worktrees } from "../work/store";

export function ProjectWorktrees({ projectId }: { projectId: number }) {
  const [removing, setRemoving] = useState<Worktree>();
  const own = useWorktrees().filter(({ project_id }) => project_id === projectId);
  return (
    <>
      {own.length > 0 && (
        <details class="worktrees">
          <summary>{plural(own.length, "worktree")}</summary>
          <ul aria-label="Worktrees">
            {own.map((worktree) => (
              <li key={worktree.id}>
                <GitBranch />
                <span class="mono truncate" title={worktree.path}>
                  {worktree.branch}
                </span>
                <Users worktree={worktree} />
                <IconButton
                  icon={Trash2}
                  label={`Remove ${worktree.branch}`}
                  onClick={() => setRemoving(worktree)}
                />
              </li>
            ))}
          </ul>
        </details>
      )}
      {removing && <RemoveDialog worktree={removing} onClose={() => setRemoving(undefined)} />}
    </>
  );
}

function Users({ worktree }: { worktree: Worktree }) {
  const users = sessions.data.value?.filter(({ id }) => worktree.session_ids.includes(id)) ?? [];
  return (
    <span class="worktree-users truncate">
      {!worktree.is_set_up && <span class="badge warning">Not set up</span>}
      {users.length === 0 && "No session"}
      {users.map(({ id, title }) => (
        <Link key={id} href={`/sessions/${id}?tab=diff`}>
          {title}
        </Link>
      ))}
    </span>
  );
}

export function RemoveWorktreeDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const [worktree] = useState(useWorktreeOf(session));
  return worktree ? <RemoveDialog worktree={worktree} onClose={onClose} /> : null;
}

interface AtRisk {
  ignored: string[];
  ignored_count: number;
  uncommitted: string[];
  uncommitted_count: number;
  unpushed: string[];
  unpushed_count: number;
  rescue_branch: string | null;
  confirm: string;
}

function RemoveDialog({ worktree, onClose }: { worktree: Worktree; onClose(): void }) {
  const [risk, setRisk] = useState<AtRisk>();

  async function remove() {
    try {
      await request("DELETE", "/worktrees/{id}", {
        path: { id: worktree.id },
        query: { confirm: risk?.confirm ?? "" },
      });
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== "UNSAVED_WORK") throw error;
      setRisk(error.details as unknown as AtRisk);
      return;
    }
    await worktrees.refresh();
    onClose();
  }

  return (
    <FormDialog
      key={risk?.confirm}
      title={risk ? "This worktree has unsaved work" : "Remove worktree"}
      submitLabel={risk ? "Discard and remove" : "Remove"}
      destructive
      staysOpen
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        The folder of <code>{worktree.branch}</code> is deleted.
        {!risk && " If it has ignored, uncommitted or unpushed work, you are asked first."}
      </p>
      {risk && (
        <Named
          names={risk.ignored}
          count={risk.ignored_count}
          noun="ignored item"
          fate="will be lost"
        />
      )}
      {risk && (
        <Named
          names={risk.uncommitted}
          count={risk.uncommitted_count}
          noun="uncommitted file"
          fate="will be lost"
        />
      )}
      {risk && (
        <Named
          names={risk.unpushed}
          count={risk.unpushed_count}
          noun="unpushed commit"
          fate={`will be on this server only${risk.rescue_branch ? `. The branch ${risk.rescue_branch} keeps those that are on no branch` : ""}`}
        />
      )}
    </FormDialog>
  );
}

function Named({
  names,
  count,
  noun,
  fate,
}: {
  names: string[];
  count: number;
  noun: string;
  fate: string;
}) {
  if (!count) return null;
  return (
    <Notice tone="warning">
      <strong>
        {plural(count, noun)} {fate}
      </strong>
      <ul class="mono">
        {names.map((name) => (
          <li key={name}>{name}</li>
        ))}
        {count > names.length && <li>and {count - names.length} more</li>}
      </ul>
    </Notice>
  );
}
