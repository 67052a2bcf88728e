import { useState } from "preact/hooks";
import { ApiError, request } from "../api/client";
import type { Session } from "../api/types";
import { Diff as Patch } from "../conversation/Diff";
import { useRead } from "../state/resource";
import { CheckField, TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Notice, Warnings } from "../ui/Notice";
import { plural } from "../ui/words";
import type { Checkout } from "./types";

interface CommitProps {
  session: Session;
  checkout: Checkout;
  /** Kept by the tab, so that it is still there after another look at the diff. */
  message: string;
  onMessage(message: string): void;
  /** Whether the repository's hooks have changed a commit. Kept by the tab too. */
  hooksDidChange: boolean;
  onHooksDidChange(): void;
  refresh(): Promise<void>;
  onClose(): void;
}

/** Commits the ticked files as they were when it opened. The server refuses any that changed since. */
export function CommitDialog(props: CommitProps) {
  const { session, checkout, message, onMessage, hooksDidChange, refresh, onClose } = props;
  const [{ uncommitted, uncommitted_count }] = useState(checkout);
  const [paths, setPaths] = useState(() =>
    uncommitted.filter((file) => !file.is_earlier && !file.warning).map(({ path }) => path),
  );
  const [hooksMayChange, setHooksMayChange] = useState(false);
  const [runWithheld, setRunWithheld] = useState(false);
  const ticked = new Set(paths);
  const chosen = uncommitted.filter(({ path }) => ticked.has(path));
  const withEarlier = chosen.filter((file) => file.has_earlier_changes).map(({ path }) => path);
  const latest = new Map(checkout.uncommitted.map((file) => [file.path, file.fingerprint]));
  const isOutdated = chosen.some((file) => latest.get(file.path) !== file.fingerprint);

  async function commit() {
    const seen = Object.fromEntries(chosen.map((file) => [file.path, file.fingerprint]));
    const body = {
      message,
      paths,
      seen,
      hooks_may_change: hooksMayChange,
      run_withheld: runWithheld,
    };
    try {
      await request("POST", "/sessions/{session_id}/commit", {
        path: { session_id: session.id },
        body,
      });
      onMessage("");
    } catch (error) {
      if (error instanceof ApiError && error.code === "CHANGED_BY_HOOKS") props.onHooksDidChange();
      throw error;
    } finally {
      await refresh();
    }
  }

  return (
    <FormDialog
      title={`Commit to ${checkout.branch ?? "no branch"}`}
      submitLabel={`Commit ${plural(paths.length, "file")}`}
      onSubmit={commit}
      onClose={onClose}
    >
      <TextAreaField
        label="Message"
        value={message}
        onValue={onMessage}
        required
        data-initial-focus
      />
      <fieldset class="review-choices" aria-label="Files">
        {uncommitted.map(({ path, status, is_earlier }) => (
          <CheckField
            key={path}
            label={<bdi class="mono">{path}</bdi>}
            hint={is_earlier ? `${status} before the launch` : status}
            checked={ticked.has(path)}
            onValue={(isOn) =>
              setPaths(isOn ? [...paths, path] : paths.filter((one) => one !== path))
            }
          />
        ))}
      </fieldset>
      {withEarlier.length > 0 && <EarlierChanges session={session} paths={withEarlier} />}
      <Warnings warnings={uncommitted.flatMap(({ warning }) => warning ?? [])} />
      {uncommitted_count > uncommitted.length && (
        <Notice tone="warning">
          {plural(uncommitted_count - uncommitted.length, "more file")} stay uncommitted.
        </Notice>
      )}
      {session.activity === "working" && (
        <Notice tone="warning">The agent is still working on these files.</Notice>
      )}
      {checkout.withheld.length > 0 && (
        <CheckField
          label="Run hooks and filters outside the sandbox"
          hint={`Otherwise it commits without running ${checkout.withheld.join(", ")}. They can run any code in this folder, even files that the diff does not show.`}
          checked={runWithheld}
          onValue={setRunWithheld}
        />
      )}
      {hooksDidChange && isOutdated && (
        <Notice tone="info">
          The files have changed too. Cancel to see the new diff, then commit again.
        </Notice>
      )}
      {hooksDidChange && !isOutdated && (
        <CheckField
          label="Let the repository's hooks change this commit"
          checked={hooksMayChange}
          onValue={setHooksMayChange}
        />
      )}
    </FormDialog>
  );
}

/** The whole patch of each file whose changes the session's diff shows only in part. */
function EarlierChanges({ session, paths }: { session: Session; paths: string[] }) {
  const { data, error } = useRead("/sessions/{session_id}/diff", {
    path: { session_id: session.id },
    query: { uncommitted: true },
  });
  const files = data.value?.results.filter(({ path, old_path }) =>
    paths.some((chosen) => chosen === path || chosen === old_path),
  );
  return (
    <>
      <Notice tone="info">
        The Diff tab leaves out changes from before the launch. For these files, the commit holds
        all of the following.
      </Notice>
      <ErrorNotice error={error.value} />
      {files?.map(({ path, patch, summary }) => (
        <section key={path} aria-label={`All changes to ${path}`}>
          <bdi class="mono">{path}</bdi>
          {summary ? <p>{summary}</p> : <Patch patch={patch} />}
        </section>
      ))}
    </>
  );
}
