import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Schemas } from "../api/types";
import { CheckField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { plural } from "../ui/words";
import { titleOf, type Worktree, worktrees } from "./store";

type Result = Schemas["Cleaned"];

const LOSSES = [
  { kind: "uncommitted", noun: "uncommitted file", fate: "would be lost" },
  { kind: "ignored", noun: "ignored item", fate: "would be lost" },
  { kind: "unpushed", noun: "unpushed commit", fate: "would stay on a local branch" },
];

const isUnsaved = (result?: Result) => result?.code === "UNSAVED_WORK";

/** Removes landed worktrees. Those that would lose files come back, with the files named. */
export function CleanUpDialog({ landed, onClose }: { landed: Worktree[]; onClose(): void }) {
  const [left, setLeft] = useState(landed);
  const [chosen, setChosen] = useState(landed.map(({ id }) => id));
  const [refused, setRefused] = useState<Result[]>([]);
  const resultOf = (id: number) => refused.find(({ worktree_id }) => worktree_id === id);
  const discarded = chosen.filter((id) => isUnsaved(resultOf(id)));

  async function cleanUp() {
    const confirm = discarded.map((id) => [id, resultOf(id)?.details.confirm]);
    const { results } = await request("POST", "/worktrees/clean-up", {
      body: { worktree_ids: chosen, confirm: Object.fromEntries(confirm) },
    });
    await worktrees.refresh();
    const stayed = results.filter(({ removed }) => !removed);
    if (!stayed.length) return onClose();
    setLeft(left.filter(({ id }) => stayed.some(({ worktree_id }) => worktree_id === id)));
    setRefused(stayed);
    setChosen([]); // a double click must not agree to a loss
  }

  function choose(id: number, isChosen: boolean) {
    setChosen(isChosen ? [...chosen, id] : chosen.filter((other) => other !== id));
  }

  const onlyIgnored = refused
    .filter(
      (one) => isUnsaved(one) && !one.details.uncommitted_count && !one.details.unpushed_count,
    )
    .map(({ worktree_id }) => worktree_id);
  const removedCount = worktrees.data.value
    ? landed.filter(({ id }) => !worktrees.data.value?.some((one) => one.id === id)).length
    : 0;
  const verb = discarded.length ? "Discard and remove" : "Remove";
  return (
    <FormDialog
      title="Clean up landed work"
      submitLabel={chosen.length ? `${verb} ${plural(chosen.length, "worktree")}` : verb}
      destructive={discarded.length > 0}
      disabled={chosen.length === 0}
      staysOpen
      onSubmit={cleanUp}
      onClose={onClose}
    >
      {refused.length === 0 ? (
        <p>
          Their folders and local branches are deleted. Their sessions are stopped and archived, and
          keep their conversations. If a folder has unsaved files, you are asked first.
        </p>
      ) : (
        <p role="status">
          {removedCount > 0 && `Removed ${plural(removedCount, "worktree")}. `}
          {left.length === 1 ? "This one was" : "These were"} kept. Tick what should go anyway.{" "}
          {onlyIgnored.length > 1 && (
            <button type="button" class="work-link" onClick={() => setChosen(onlyIgnored)}>
              Tick the {onlyIgnored.length} with only ignored files
            </button>
          )}
        </p>
      )}
      <ul class="clean-up">
        {left.map((worktree) => (
          <li key={worktree.id}>
            <CheckField
              label={titleOf(worktree)}
              checked={chosen.includes(worktree.id)}
              onValue={(isChosen) => choose(worktree.id, isChosen)}
            />
            <p class="mono work-aside truncate">{worktree.branch}</p>
            <Reason result={resultOf(worktree.id)} />
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}

function Reason({ result }: { result?: Result }) {
  if (!result) return null;
  if (!isUnsaved(result)) return <p class="clean-up-reason">{result.message}</p>;
  return (
    <>
      {LOSSES.map(({ kind, noun, fate }) => {
        const names = result.details[kind] as string[];
        const count = result.details[`${kind}_count`] as number;
        return (
          count > 0 && (
            <p key={kind} class="clean-up-reason">
              {plural(count, noun)} {fate}: <code>{names.join(", ")}</code>
              {count > names.length && ` and ${count - names.length} more`}
            </p>
          )
        );
      })}
    </>
  );
}
