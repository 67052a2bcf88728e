import "./landing.css";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Schemas } from "../api/types";
import { useDraft } from "../state/drafts";
import { useRead } from "../state/resource";
import { Choice } from "../ui/Choice";
import { CheckField, TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Notice } from "../ui/Notice";
import { plural } from "../ui/words";
import { type Worktree, worktrees } from "../work/store";

type Proposal = Schemas["LandingProposal"];
type Method = Proposal["method"];

const METHODS: { id: Method; name: string; effect: string }[] = [
  { id: "squash", name: "Squash", effect: "One new commit holds all the work." },
  { id: "merge", name: "Merge", effect: "Its commits stay as they are, under a merge commit." },
  { id: "rebase", name: "Rebase", effect: "Each commit is copied, with its own message." },
];
const NAMED_FILES = 3;

interface LandDialogProps {
  worktree: Worktree;
  /** The commit that the page showed when the dialog was opened. */
  seen: string;
  onClose(): void;
}

/** Lands the commit that it opened on. The server refuses if the worktree has moved on since. */
export function LandDialog({ worktree, seen, onClose }: LandDialogProps) {
  const path = { worktree_id: worktree.id };
  const { data, error } = useRead("/worktrees/{worktree_id}/land", { path });
  const proposal = data.value;
  const draft = useDraft<string | null>(`land.${worktree.id}`, null);
  const [chosen, setChosen] = useState<Method>();
  const [leavesEdits, setLeavesEdits] = useState(false);
  const method = chosen ?? proposal?.method ?? "squash";
  const message = draft.value ?? proposal?.message ?? "";
  const isStale = !!proposal && !!seen && proposal.commit !== seen;
  const isReady = !!proposal && !isStale && (leavesEdits || !proposal.uncommitted_count);

  async function land() {
    const body = { message: method === "rebase" ? "" : message, method, commit: proposal?.commit };
    try {
      await request("POST", "/worktrees/{worktree_id}/land", { path, body });
    } finally {
      await worktrees.refresh();
    }
  }

  function close() {
    // Reading the worktree compares it again, so that the page shows its new commits.
    if (isStale) request("GET", "/worktrees/{id}", { path: { id: worktree.id } }).catch(() => {});
    onClose();
  }

  return (
    <FormDialog
      title={`Land on ${worktree.base}`}
      submitLabel={proposal ? `Land ${proposal.commit.slice(0, 7)}` : "Land"}
      disabled={!isReady}
      draft={draft}
      onSubmit={land}
      onClose={close}
    >
      <ErrorNotice error={error.value} />
      {proposal && <Commits proposal={proposal} />}
      {isStale && (
        <Notice tone="warning">
          The worktree's commits have changed since this page showed them. Cancel, and look at the
          diff again.
        </Notice>
      )}
      {!!proposal?.edited_scripts.length && (
        <Notice tone="warning">
          This work edits the check's own script, so passing it may prove little:{" "}
          <bdi class="mono">{proposal.edited_scripts.join(", ")}</bdi>
        </Notice>
      )}
      <div class="landing-method">
        <Choice
          label="Method"
          value={method}
          options={METHODS}
          onValue={(id) => setChosen(id as Method)}
        />
        <small>{METHODS.find(({ id }) => id === method)?.effect}</small>
      </div>
      {method !== "rebase" && (
        <TextAreaField
          label="Message"
          value={message}
          onValue={draft.set}
          required
          data-initial-focus
        />
      )}
      {!!proposal?.uncommitted_count && (
        <CheckField
          label={`Land without ${plural(proposal.uncommitted_count, "uncommitted file")}`}
          hint={someOf(proposal)}
          checked={leavesEdits}
          onValue={setLeavesEdits}
        />
      )}
      {proposal && <Plan worktree={worktree} proposal={proposal} />}
    </FormDialog>
  );
}

function someOf({ uncommitted, uncommitted_count }: Proposal): string {
  const more = uncommitted_count > NAMED_FILES ? ", …" : "";
  return uncommitted.slice(0, NAMED_FILES).join(", ") + more;
}

function Commits({ proposal: { messages, commit_count } }: { proposal: Proposal }) {
  return (
    <div class="landing-commits">
      <strong>{plural(commit_count, "commit")}</strong>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ol aria-label="Commits" tabIndex={0}>
        {messages.map((message, index) => (
          <li key={index} class="truncate" title={message}>
            {message.split("\n", 1)[0]}
          </li>
        ))}
      </ol>
    </div>
  );
}

function Plan({ worktree, proposal }: { worktree: Worktree; proposal: Proposal }) {
  const { base } = worktree;
  const direct = proposal.remote ? `is pushed to ${proposal.remote}` : `joins your local ${base}`;
  const end = proposal.is_through_forge ? "lands through its pull request" : direct;
  if (!proposal.check_command) {
    return (
      <Notice tone="warning">
        The project has no check command, so the work {end} unchecked, once it merges cleanly.
      </Notice>
    );
  }
  return (
    <p class="landing-plan">
      The work is merged onto the newest {base} in a scratch checkout, and {end} only if{" "}
      <code>{proposal.check_command}</code> passes there.
    </p>
  );
}
