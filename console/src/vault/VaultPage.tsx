import "./vault.css";
import { LockKeyhole, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { VaultEntry } from "../api/types";
import { Consequences } from "../deletion/Consequences";
import { useList } from "../state/resource";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { EntryDialog } from "./EntryDialog";
import { EntryRow } from "./EntryRow";
import { ReplacedDialog } from "./ReplacedDialog";

const SHOWN_AT_ONCE = 200;

function matches(entry: VaultEntry, words: string): boolean {
  const text = [entry.name, entry.username, entry.url, entry.notes, ...entry.tags].join("\n");
  return text.toLowerCase().includes(words.trim().toLowerCase());
}

export function VaultPage() {
  const vault = useList("/vault", {}, ["vault"]);
  const [words, setWords] = useState("");
  const [editing, setEditing] = useState<VaultEntry | "new">();
  const [deleting, setDeleting] = useState<VaultEntry>();
  const [restoring, setRestoring] = useState<VaultEntry>();
  const entries = vault.data.value;
  const found = entries?.filter((entry) => matches(entry, words)) ?? [];

  return (
    <Page
      title="Vault"
      lead="Secrets that agents can hand to programs without seeing them. Every reveal is logged."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setEditing("new")}>
          New entry
        </Button>
      }
    >
      <ErrorNotice error={vault.error.value} />
      {entries?.length === 0 && (
        <Empty icon={LockKeyhole}>
          Nothing is stored yet. Add an entry, or ask an agent to keep a password in the vault.
        </Empty>
      )}
      {!!entries?.length && (
        <div class="field">
          <input
            type="search"
            aria-label="Filter entries"
            placeholder="Filter by name, user, address or tag"
            value={words}
            onInput={(event) => setWords(event.currentTarget.value)}
          />
        </div>
      )}
      {!!entries?.length && !found.length && <Empty icon={LockKeyhole}>No entry matches.</Empty>}
      <ul class="rows">
        {found.slice(0, SHOWN_AT_ONCE).map((entry) => (
          <EntryRow
            key={`${entry.id} ${entry.rotated_at}`}
            entry={entry}
            onEdit={() => setEditing(entry)}
            onShowReplaced={() => setRestoring(entry)}
            onDelete={() => setDeleting(entry)}
          />
        ))}
      </ul>
      {found.length > SHOWN_AT_ONCE && (
        <p>Filter to see the other {found.length - SHOWN_AT_ONCE}.</p>
      )}
      {editing && (
        <EntryDialog
          entry={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
      {restoring && <ReplacedDialog entry={restoring} onClose={() => setRestoring(undefined)} />}
      {deleting && (
        <FormDialog
          title="Delete entry"
          submitLabel="Delete"
          destructive
          onSubmit={() => request("DELETE", "/vault/{id}", { path: { id: deleting.id } })}
          onClose={() => setDeleting(undefined)}
        >
          <p>
            The secret of <strong>{deleting.name}</strong> cannot be recovered afterwards.
          </p>
          <Consequences kind="vault-entry" id={deleting.id} />
        </FormDialog>
      )}
    </Page>
  );
}
